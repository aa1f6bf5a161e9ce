// Data Factory's `@...` and ARM's `[...]` are one language, with different functions.
import { TriplineError } from "../../model/problem.ts";

export type Expression =
  | { kind: "literal"; value: string | number | boolean | null }
  /** `name` is in lower case. */
  | { kind: "call"; name: string; written: string; args: Expression[] }
  | { kind: "member"; of: Expression; key: Expression; isOptional: boolean };

const LONGEST_EXPRESSION = 24_576;
const DEEPEST_NESTING = 100;
const CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** An expression that is malformed, or has no counterpart here. */
export class Untranslatable extends TriplineError {
  constructor(problem: string, fix = "Write its value in its place, and import the file again.") {
    super("import.bad-expression", { problem, fix });
  }
}

export class ExpressionReader {
  constructor(
    private readonly source: string,
    public offset = 0,
  ) {
    if (source.length > LONGEST_EXPRESSION) throw new Untranslatable("The expression is longer than Azure allows.");
  }

  expression(depth = 0): Expression {
    let value = this.operand(depth);
    for (let level = depth; ; level++) {
      if (level > DEEPEST_NESTING) throw new Untranslatable("The expression nests too deep.");
      const step = this.take(/\??[.[]/y);
      if (step === undefined) return value;
      const isDotted = step.endsWith(".");
      const key: Expression = isDotted
        ? { kind: "literal", value: this.expect(/[\p{L}\d_$-]+/uy, "a name") }
        : this.expression(depth + 1);
      if (!isDotted) this.expect(/\]/y, '"]"');
      value = { kind: "member", of: value, key, isOptional: step.startsWith("?") };
    }
  }

  expect(pattern: RegExp, wanted: string): string {
    const token = this.take(pattern);
    if (token !== undefined) return token;
    throw new Untranslatable(`The expression needs ${wanted} at character ${this.offset + 1}.`);
  }

  private operand(depth: number): Expression {
    if (depth > DEEPEST_NESTING) throw new Untranslatable("The expression nests too deep.");
    const text = this.take(/'(?:[^']|'')*'/y);
    if (text !== undefined) return { kind: "literal", value: text.slice(1, -1).replaceAll("''", "'") };
    const number = this.take(/-?\d+(\.\d+)?/y);
    if (number !== undefined) return { kind: "literal", value: Number(number) };

    const written = this.expect(/\w+/y, "a function or a value");
    const name = written.toLowerCase();
    const constant = CONSTANTS.get(name);
    if (constant !== undefined) {
      this.take(/\(\s*\)/y);
      return { kind: "literal", value: constant };
    }
    this.expect(/\(/y, '"("');
    const args: Expression[] = [];
    while (this.take(/\)/y) === undefined) {
      if (args.length > 0) this.expect(/,/y, '"," or ")"');
      args.push(this.expression(depth + 1));
    }
    return { kind: "call", name, written, args };
  }

  private take(pattern: RegExp): string | undefined {
    while (/\s/.test(this.source.charAt(this.offset))) this.offset++;
    pattern.lastIndex = this.offset;
    const token = pattern.exec(this.source)?.[0];
    this.offset += token?.length ?? 0;
    return token;
  }
}

export function parseExpression(source: string, offset = 0): Expression {
  const reader = new ExpressionReader(source, offset);
  const expression = reader.expression();
  reader.expect(/$/y, "to end");
  return expression;
}
