import type { Value } from "../../model/value.ts";
import type { Site } from "../errors.ts";

export interface Arguments {
  positional: Expression[];
  named: [name: string, value: Expression][];
}

export type Expression = { offset: number } & (
  | { kind: "literal"; value: Value }
  | { kind: "list"; items: Expression[] }
  | { kind: "map"; entries: [key: Expression, value: Expression][] }
  | { kind: "name"; name: string }
  | { kind: "member"; target: Expression; key: Expression }
  | { kind: "call"; name: string; args: Arguments }
  | { kind: "filter" | "method"; input: Expression; name: string; args: Arguments }
  | { kind: "test"; input: Expression; name: string; negated: boolean }
  | { kind: "unary"; operator: string; operand: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "choice"; condition: Expression; ifTrue: Expression; ifFalse: Expression }
  /** The text that the statements print: the input of a `filter` tag. */
  | { kind: "capture"; body: Statement[] }
);

export type ExpressionOf<Kind extends Expression["kind"]> = Expression & { kind: Kind };

export type Statement =
  | { kind: "text"; text: string }
  | { kind: "print"; site: Site; value: Expression }
  | { kind: "set"; site: Site; name: string; value: Expression }
  | { kind: "if"; site: Site; condition: Expression; body: Statement[]; otherwise: Statement[] }
  | {
      kind: "for";
      site: Site;
      name: string;
      items: Expression;
      body: Statement[];
      otherwise: Statement[];
      size: number;
    };

export type StatementOf<Kind extends Statement["kind"]> = Statement & { kind: Kind };

export interface Macro {
  parameters: [name: string, fallback: Expression | undefined][];
  body: Statement[];
  /** Characters of source, as a measure of the work in one call. */
  size: number;
}

export interface Tree {
  body: Statement[];
  macros: Map<string, Macro>;
}

export function argumentValues({ positional, named }: Arguments): Expression[] {
  return [...positional, ...named.map(([, value]) => value)];
}

/** The expressions directly inside this one. */
export function operandsOf(node: Expression): Expression[] {
  switch (node.kind) {
    case "literal":
    case "name":
    case "capture":
      return [];
    case "list":
      return node.items;
    case "map":
      return node.entries.flat();
    case "member":
      return [node.target, node.key];
    case "call":
      return argumentValues(node.args);
    case "filter":
    case "method":
      return [node.input, ...argumentValues(node.args)];
    case "test":
      return [node.input];
    case "unary":
      return [node.operand];
    case "binary":
      return [node.left, node.right];
    case "choice":
      return [node.condition, node.ifTrue, node.ifFalse];
  }
}

/** A name followed by fixed keys, such as `trigger.body['id']`. Undefined for any other expression. */
export function fixedPath(node: Expression): string[] | undefined {
  if (node.kind === "name") return [node.name];
  if (node.kind !== "member" || node.key.kind !== "literal") return undefined;
  const path = fixedPath(node.target);
  path?.push(String(node.key.value));
  return path;
}
