import { HOLE, type Slot } from "./language.ts";

export const IN_COMMENT: Slot = { name: "in a comment", write: () => "" };

/** Walks an outline of source code once, and gives each hole that it passes a slot. */
export class Scanner {
  readonly slots: Slot[] = [];
  protected at = 0;

  constructor(protected outline: string) {}

  protected get ended(): boolean {
    return this.at >= this.outline.length;
  }

  protected sees(token: string): boolean {
    return this.outline.startsWith(token, this.at);
  }

  protected take(token: string): boolean {
    const found = this.sees(token);
    if (found) this.at += token.length;
    return found;
  }

  /** `pattern` must be sticky. Any hole that it passes over gets `slot`. */
  protected match(pattern: RegExp, slot?: Slot): string | undefined {
    pattern.lastIndex = this.at;
    const token = pattern.exec(this.outline)?.[0];
    if (token === undefined) return undefined;
    this.at += token.length;
    for (const character of slot ? token : "") if (character === HOLE) this.slots.push(slot as Slot);
    return token;
  }

  /** Passes one character, which gets `slot` if it is a hole. */
  protected step(slot: Slot): string {
    const character = this.outline.charAt(this.at++);
    if (character === HOLE) this.slots.push(slot);
    return character;
  }

  /** Gives `slot` to every hole that `scan` passes, whatever it found for them. */
  protected overruling(slot: Slot, scan: () => void): void {
    const first = this.slots.length;
    scan();
    this.slots.fill(slot, first);
  }
}
