import { TemplateError } from "../errors.ts";

const SPACE = /\s*/y;
const NAME = /[\p{L}_][\p{L}\p{N}_]*/uy;
const NEXT_TOKEN = /-?[%}]\}|[\p{L}\p{N}_]{1,30}|&&|\|\||\S/uy;

// Each level is a frame on the stack, here and in everything that walks the tree.
const MAX_NESTING = 300;

const HABITS_FROM_ELSEWHERE = new Map([
  ["&&", 'Write "and".'],
  ["||", 'Write "or".'],
  ["!", 'Write "not".'],
  ["=", 'Compare with "==".'],
]);

/** A position in a template's source. Methods that look for a token skip the space before it. */
export class Reader {
  offset = 0;
  nesting = 0;

  constructor(readonly source: string) {}

  /** Moves to the next token and returns its offset. */
  skipSpace(): number {
    SPACE.lastIndex = this.offset;
    SPACE.test(this.source);
    this.offset = SPACE.lastIndex;
    return this.offset;
  }

  /** `pattern` must be sticky. */
  peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.skipSpace();
    return pattern.exec(this.source)?.[0];
  }

  match(pattern: RegExp): string | undefined {
    const token = this.peek(pattern);
    this.offset += token?.length ?? 0;
    return token;
  }

  take(token: string): boolean {
    const found = this.source.startsWith(token, this.skipSpace());
    if (found) this.offset += token.length;
    return found;
  }

  takeWord(word: string): boolean {
    return this.peek(NAME) === word && this.take(word);
  }

  expect(token: string): void {
    if (!this.take(token)) throw this.unexpected(`"${token}"`);
  }

  name(role: string): string {
    const name = this.match(NAME);
    if (name === undefined) throw this.unexpected(role);
    return name;
  }

  /** Items between commas, up to and including `closer`. */
  list<Item>(closer: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.take(closer)) {
      if (items.length > 0 && !this.take(",")) throw this.unexpected(`"," or "${closer}"`);
      items.push(readItem());
    }
    return items;
  }

  deepen(): void {
    if (++this.nesting <= MAX_NESTING) return;
    const problem = `The template nests more than ${MAX_NESTING} levels deep.`;
    throw new TemplateError("limit", this.offset, problem, "Name its parts with {% set %}.");
  }

  unexpected(wanted: string): TemplateError {
    const token = this.peek(NEXT_TOKEN);
    const found = token === undefined ? "the end of the text" : `"${token}"`;
    const fix =
      HABITS_FROM_ELSEWHERE.get(token ?? "") ??
      "If the braces are meant as text, put them in {% raw %} ... {% endraw %}.";
    return this.error(`Expected ${wanted} but found ${found}.`, fix);
  }

  error(problem: string, fix?: string, offset = this.offset): TemplateError {
    return new TemplateError("syntax", offset, problem, fix);
  }
}
