import { parseNumber } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";
import type { Arguments, Expression } from "./ast.ts";
import type { Reader } from "./reader.ts";

const OPERATORS_LOOSEST_FIRST = [
  ["or"],
  ["and"],
  ["is", "contains", "isIn", "in", "not in"],
  ["==", "equals", "!=", "<", ">", "<=", ">="],
  ["+", "-"],
  ["*", "/", "%"],
  ["|"],
  ["~"],
  ["??", "???", ".."],
];
const PRECEDENCE = new Map(
  OPERATORS_LOOSEST_FIRST.flatMap((operators, level) => operators.map((operator) => [operator, level + 1] as const)),
);

// The look-aheads keep "-}}", "-%}" and "%}" for the tag that they close.
const OPERATOR =
  /(?:or|and|isIn|is|contains|in|not in|equals)\b|[=!<>]=|\?{2,3}|\.\.|\|(?!\|)|-(?![%}]\})|%(?!\})|[<>+*/~]/y;
const UNARY_OPERATOR = /not\b|-(?![%}]\})|\+/y;
const NUMBER = /\d+(?:\.\d+|L)?/y;
const DOT = /\.(?!\.)/y;
const ARGUMENT_NAME = /\w+(?=\s*=(?!=))/y;

const CONSTANTS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["none", null],
  ["TRUE", true],
  ["FALSE", false],
  ["NULL", null],
  ["NONE", null],
]);

export function parseExpression(reader: Reader): Expression {
  reader.deepen();
  let node = parseOperations(reader, 1);
  if (reader.take("?")) {
    const ifTrue = parseExpression(reader);
    reader.expect(":");
    node = { kind: "choice", offset: node.offset, condition: node, ifTrue, ifFalse: parseExpression(reader) };
  }
  reader.nesting--;
  return node;
}

function parseOperations(reader: Reader, loosest: number): Expression {
  const { nesting } = reader;
  let left = parseUnary(reader);
  for (;;) {
    const operator = reader.peek(OPERATOR) ?? "";
    const precedence = PRECEDENCE.get(operator) ?? 0;
    if (precedence < loosest) break;
    reader.take(operator);
    reader.deepen();
    if (operator === "|") left = parseAccess(reader, parseFilter(reader, left));
    else if (operator === "is") left = parseTest(reader, left);
    else left = { kind: "binary", offset: left.offset, operator, left, right: parseOperations(reader, precedence + 1) };
  }
  reader.nesting = nesting;
  return left;
}

export function parseFilter(reader: Reader, input: Expression): Expression {
  const offset = reader.skipSpace();
  const name = reader.name("the name of a filter");
  const args = reader.take("(") ? parseArguments(reader) : { positional: [], named: [] };
  return { kind: "filter", offset, input, name, args };
}

function parseTest(reader: Reader, input: Expression): Expression {
  const negated = reader.takeWord("not");
  const offset = reader.skipSpace();
  return { kind: "test", offset, input, name: reader.name("the name of a test"), negated };
}

function parseUnary(reader: Reader): Expression {
  const offset = reader.skipSpace();
  const operator = reader.match(UNARY_OPERATOR);
  if (operator === undefined) return parseAccess(reader, parsePrimary(reader));
  reader.deepen();
  return { kind: "unary", offset, operator, operand: parseUnary(reader) };
}

function parseAccess(reader: Reader, target: Expression): Expression {
  if (reader.take("[")) {
    reader.deepen();
    const key = parseExpression(reader);
    reader.expect("]");
    return parseAccess(reader, { kind: "member", offset: target.offset, target, key });
  }
  if (!reader.match(DOT)) return target;
  reader.deepen();
  const index = reader.peek(NUMBER);
  if (index) throw reader.error("A number cannot follow a dot.", `Write [${Number.parseInt(index, 10)}].`);
  const offset = reader.offset;
  const name = reader.name("a name after the dot");
  const node: Expression = reader.take("(")
    ? { kind: "method", offset, input: target, name, args: parseArguments(reader) }
    : { kind: "member", offset: target.offset, target, key: { kind: "literal", offset, value: name } };
  return parseAccess(reader, node);
}

function parsePrimary(reader: Reader): Expression {
  const offset = reader.skipSpace();
  const digits = reader.match(NUMBER);
  if (digits) return { kind: "literal", offset, value: parseNumber(digits.replace("L", "")) };
  if (reader.take("'")) return parseString(reader, "'");
  if (reader.take('"')) return parseString(reader, '"');
  if (reader.take("[")) return { kind: "list", offset, items: reader.list("]", () => parseExpression(reader)) };
  if (reader.take("{")) return { kind: "map", offset, entries: reader.list("}", () => parseEntry(reader)) };
  if (reader.take("(")) {
    const inner = parseExpression(reader);
    reader.expect(")");
    return inner;
  }
  const name = reader.name("a value");
  const value = CONSTANTS.get(name);
  if (value !== undefined) return { kind: "literal", offset, value };
  if (reader.take("(")) return { kind: "call", offset, name, args: parseArguments(reader) };
  return { kind: "name", offset, name };
}

function parseEntry(reader: Reader): [Expression, Expression] {
  const key = parseExpression(reader);
  reader.expect(":");
  return [key, parseExpression(reader)];
}

function parseArguments(reader: Reader): Arguments {
  const args: Arguments = { positional: [], named: [] };
  reader.list(")", () => {
    const name = reader.match(ARGUMENT_NAME);
    if (name !== undefined) {
      reader.expect("=");
      args.named.push([name, parseExpression(reader)]);
    } else if (args.named.length === 0) {
      args.positional.push(parseExpression(reader));
    } else {
      throw reader.error("An argument without a name follows one with a name.", "Put the named arguments last.");
    }
  });
  return args;
}

/** A backslash escapes the quote and nothing else. Between double quotes, `#{...}` is an expression. */
function parseString(reader: Reader, quote: string): Expression {
  const { source } = reader;
  const offset = reader.offset - 1;
  let value = "";
  while (reader.offset < source.length) {
    const character = source.charAt(reader.offset++);
    if (character === quote) return { kind: "literal", offset, value };
    if (character === "\\") {
      const escaped = source.charAt(reader.offset++);
      value += escaped === quote ? quote : character + escaped;
    } else if (character === "#" && quote === '"' && source[reader.offset] === "{") {
      reader.expect("{");
      reader.deepen();
      const inserted = parseExpression(reader);
      reader.expect("}");
      return joined(joined({ kind: "literal", offset, value }, inserted), parseString(reader, quote));
    } else {
      value += character;
    }
  }
  throw reader.error("This text has no closing quote.", `End it with ${quote}.`, offset);
}

function joined(left: Expression, right: Expression): Expression {
  return { kind: "binary", offset: left.offset, operator: "~", left, right };
}
