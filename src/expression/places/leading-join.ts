import type { Expression, Statement } from "../syntax/ast.ts";

/** Rewrites an opening `{{ base ~ '/items/' ~ id }}` as `{{ base }}{{ '/items/' }}{{ id }}`. */
export function splitLeadingJoin(body: Statement[]): Statement[] {
  const position = body.findIndex((statement) => !printsNothing(statement));
  const first = body[position];
  if (first?.kind !== "print") return body;
  const prints = partsOfJoin(first.value).map(
    (value): Statement => ({ kind: "print", site: { ...first.site }, value }),
  );
  return body.toSpliced(position, 1, ...prints);
}

function printsNothing(statement: Statement): boolean {
  return statement.kind === "set" || (statement.kind === "text" && statement.text.trim() === "");
}

export function partsOfJoin(node: Expression): Expression[] {
  return node.kind === "binary" && joinsText(node) ? [...partsOfJoin(node.left), ...partsOfJoin(node.right)] : [node];
}

function joinsText(node: Expression): boolean {
  if (node.kind === "literal") return typeof node.value === "string";
  if (node.kind !== "binary") return false;
  return node.operator === "~" || (node.operator === "+" && (joinsText(node.left) || joinsText(node.right)));
}
