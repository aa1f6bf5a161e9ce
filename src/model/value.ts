/** Everything that a template can see and the store can keep. */
export type Value = null | boolean | number | bigint | string | WholeDecimal | ZonedTime | Value[] | Data;

/** A key that holds `undefined` counts as absent. */
export interface Data {
  [key: string]: Value | undefined;
}

/** A decimal such as `5.0`. Flows tell it from the integer `5`, and a JavaScript number cannot. */
export class WholeDecimal {
  constructor(readonly value: number) {}

  toJSON(): number {
    return this.value;
  }
}

/** ISO text that remembers its zone, so that a trigger's times format in the trigger's zone. Stored as the text. */
export class ZonedTime {
  constructor(
    readonly iso: string,
    readonly zone: string,
  ) {}

  toJSON(): string {
    return this.iso;
  }
}

export function isData(value: unknown): value is Data {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Work that is usually synchronous returns no promise, which matters at thousands of events a second. */
export type MaybePromise<T> = T | Promise<T>;
