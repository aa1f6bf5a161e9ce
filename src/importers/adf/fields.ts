import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import { type Data, isData, type Value, WholeDecimal } from "../../model/value.ts";

/** A JSON object read as Azure reads it: keys in any letter case, numbers in quotes, and null or "" for nothing. */
export class Fields {
  readonly data: Data;

  constructor(value: Value | undefined) {
    this.data = isData(value) ? value : {};
  }

  /** Also when it is empty. */
  written(key: string): Value | undefined {
    if (Object.hasOwn(this.data, key)) return this.data[key];
    const name = Object.keys(this.data).find((name) => name.toLowerCase() === key.toLowerCase());
    return name === undefined ? undefined : this.data[name];
  }

  get(key: string): Value | undefined {
    const value = this.written(key);
    return value === null || value === "" ? undefined : value;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  child(key: string): Fields {
    const value = this.get(key);
    if (value !== undefined && !isData(value)) throw misread(key, value, "an object");
    return new Fields(value);
  }

  /** One value counts as a list of one. */
  list(key: string): Value[] {
    const value = this.get(key) ?? [];
    return Array.isArray(value) ? value : [value];
  }

  children(key: string): Fields[] {
    return this.list(key).map((item) => {
      if (!isData(item)) throw misread(key, item, "a list of objects");
      return new Fields(item);
    });
  }

  text(key: string): string | undefined {
    const value = this.get(key);
    if (typeof value === "object") throw misread(key, value, "text");
    return value?.toString().trim() || undefined;
  }

  required(key: string): string {
    return this.text(key) ?? missing(key);
  }

  integer(key: string): number | undefined {
    const value = this.get(key);
    return value === undefined ? undefined : integerIn(key, value);
  }

  integers(key: string): number[] {
    return this.list(key).map((item) => integerIn(key, item));
  }

  boolean(key: string): boolean | undefined {
    const word = this.choice(key, ["true", "false"]);
    return word === undefined ? undefined : word === "true";
  }

  choice<const Name extends string>(key: string, names: readonly Name[]): Name | undefined {
    const text = this.text(key);
    return text === undefined ? undefined : choiceOf(key, text, names);
  }
}

export function choiceOf<const Name extends string>(key: string, value: Value, names: readonly Name[]): Name {
  const name = names.find((name) => name.toLowerCase() === String(value).trim().toLowerCase());
  if (name === undefined) throw misread(key, value, `one of ${names.join(", ")}`);
  return name;
}

function integerIn(key: string, value: Value): number {
  if (value instanceof WholeDecimal) return value.value;
  if (typeof value === "object" || !/^\s*[-+]?\d+\s*$/.test(String(value))) throw misread(key, value, "a whole number");
  return Number(value);
}

export function misread(key: string, value: Value, wanted: string): TriplineError {
  return new TriplineError("import.bad-value", {
    problem: `"${key}" is ${toJson(value).slice(0, 200)}, but must be ${wanted}.`,
    fix: "Correct it, and import the file again.",
  });
}

export function missing(key: string): never {
  throw new TriplineError("import.missing-key", {
    problem: `It has no "${key}".`,
    fix: "Add it, and import the file again.",
  });
}
