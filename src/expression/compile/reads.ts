import { FUNCTIONS } from "../library/index.ts";
import { type Expression, fixedPath, operandsOf, type Statement, type Tree } from "../syntax/ast.ts";
import { isRenderCall } from "./nesting.ts";

/** A use of the scope, as far as its keys are fixed: `outputs.fetch[name].id` reads `["outputs", "fetch"]`. */
export interface Read {
  path: string[];
  offset: number;
  /** Under `??`, `???`, `default` or `is defined`, so that its absence is no error. */
  guarded: boolean;
}

/** What can be told about a template without running it. */
export interface Dependencies {
  reads: Read[];
  /** It calls `render()`, so it may read more than `reads` lists. */
  readsMore: boolean;
  /** False when the same scope may give another result: it reads the time, a secret, KV, a file or chance. */
  repeatable: boolean;
}

export function findDependencies(tree: Tree): Dependencies {
  const found: Dependencies = { reads: [], readsMore: false, repeatable: true };

  function visit(node: Expression, locals: Set<string>, guarded: boolean): void {
    const path = fixedPath(node);
    if (path && !locals.has(path[0] as string)) found.reads.push({ path, offset: node.offset, guarded });
    if (path) return;
    if (node.kind === "capture") visitAll(node.body, locals);
    if (node.kind === "call" && !tree.macros.has(node.name)) {
      const builtin = FUNCTIONS.get(node.name);
      const renders = isRenderCall(node, tree.macros);
      found.readsMore ||= renders;
      found.repeatable &&= !renders && !builtin?.outside;
      for (const name of builtin?.reads ?? []) found.reads.push({ path: [name], offset: node.offset, guarded: true });
    }
    for (const [position, operand] of operandsOf(node).entries()) {
      visit(operand, locals, guarded || (position === 0 && forgivesAbsence(node)));
    }
  }

  function visitAll(statements: Statement[], locals: Set<string>): void {
    for (const statement of statements) {
      if (statement.kind === "text") continue;
      if (statement.kind === "print" || statement.kind === "set") {
        visit(statement.value, locals, false);
        if (statement.kind === "set") locals.add(statement.name);
        continue;
      }
      visit(statement.kind === "if" ? statement.condition : statement.items, locals, false);
      visitAll(statement.body, statement.kind === "if" ? locals : new Set([...locals, statement.name, "loop"]));
      visitAll(statement.otherwise, locals);
    }
  }

  visitAll(tree.body, new Set());
  for (const { parameters, body } of tree.macros.values()) {
    for (const [, fallback] of parameters) if (fallback) visit(fallback, new Set(), false);
    visitAll(body, new Set(parameters.map(([name]) => name)));
  }
  return found;
}

function forgivesAbsence(node: Expression): boolean {
  if (node.kind === "binary") return node.operator === "??" || node.operator === "???";
  return (node.kind === "filter" && node.name === "default") || (node.kind === "test" && node.name === "defined");
}
