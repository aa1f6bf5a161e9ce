import type { MaybePromise, Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import { isEmpty } from "../library/tests.ts";
import type { Run } from "../run.ts";
import { type Expression, type ExpressionOf, fixedPath } from "../syntax/ast.ts";
import { memberOf, missingMember } from "../values/access.ts";
import { asCondition, type Given } from "../values/expect.ts";
import { BINARY_OPERATORS, UNARY_OPERATORS } from "../values/operators.ts";
import { printValue } from "../values/print.ts";
import { compileCall, compileFilter, compileTest } from "./calls.ts";
import { capturing } from "./nesting.ts";
import { compilePath } from "./paths.ts";
import { compileBlock, type Macros } from "./statements.ts";
import { after, all, chain, combine, combineWithKnown, type Evaluate, type Step, selector } from "./steps.ts";

export function compileExpression(node: Expression, macros: Macros): Evaluate {
  const compile = (operand: Expression): Evaluate => compileExpression(operand, macros);
  switch (node.kind) {
    case "literal": {
      const { value } = node;
      return () => value;
    }
    case "list":
      return chain(all(node.items.map(compile)), (items, run) => run.made(items));
    case "map":
      return chain(all(node.entries.map((entry) => all(entry.map(compile)))), (entries, run) =>
        run.made(Object.fromEntries(entries.map(([key, value]) => [printValue(key), value]))),
      );
    case "name":
    case "member":
      return compileAccess(node, macros, true) as Evaluate;
    case "call":
      return compileCall(node, macros);
    case "filter":
    case "method":
      return compileFilter(node, macros);
    case "test":
      return compileTest(node, macros);
    case "unary":
      return chain(compile(node.operand), UNARY_OPERATORS[node.operator] as (operand: Value) => Value);
    case "binary":
      return compileBinary(node, macros);
    case "choice": {
      const ifTrue = compile(node.ifTrue);
      const ifFalse = compile(node.ifFalse);
      return chain(selector(compile(node.condition)), (holds, run) =>
        asCondition(holds ?? false) ? ifTrue(run) : ifFalse(run),
      );
    }
    case "capture":
      return capturing(compileBlock(node.body, macros));
  }
}

/** Gives undefined where `compileExpression` would fail for a missing name, key or item. */
export function compileOptional(node: Expression, macros: Macros): Step<Given> {
  if (node.kind === "name" || node.kind === "member") return compileAccess(node, macros, false);
  const evaluate = compileExpression(node, macros);
  return (run) => {
    const { locals, output, origin, depth, expands, expandedAt, site } = run;
    const forgive = (error: unknown): undefined => {
      if (!(error instanceof Fault) || error.code !== "undefined") throw error;
      Object.assign(run, { locals, output, depth, expands, expandedAt, site });
      run.touch(origin);
    };
    try {
      const value = evaluate(run);
      return value instanceof Promise ? value.catch(forgive) : value;
    } catch (error) {
      return forgive(error);
    }
  };
}

const REPLACED_BY_FALLBACK: Record<string, (value: Value) => boolean> = {
  "??": (value) => value === null,
  "???": () => false,
  default: isEmpty,
};

/** `??`, `???` and the `default` filter. The result has the origin of whichever side was chosen. */
export function compileFallback(kind: string, preferred: Expression, fallback: Evaluate, macros: Macros): Evaluate {
  const evaluate = compileOptional(preferred, macros);
  const isReplaced = REPLACED_BY_FALLBACK[kind] as (value: Value) => boolean;
  return (run) => {
    const { origin } = run;
    return after(evaluate(run), run, (value) => {
      if (value !== undefined && !isReplaced(value)) return value;
      run.origin = origin;
      return fallback(run);
    });
  };
}

function compileBinary({ operator, left, right }: ExpressionOf<"binary">, macros: Macros): Evaluate {
  const second = compileExpression(right, macros);
  if (operator === "??" || operator === "???") return compileFallback(operator, left, second, macros);

  const first = compileExpression(left, macros);
  const apply = BINARY_OPERATORS[operator];
  if (!apply) return compileLogic(operator === "or", first, second);
  return right.kind === "literal" ? combineWithKnown(first, right.value, apply) : combine(first, second, apply);
}

/** `and` or `or`. The second side is not evaluated when the first is `decisive`. */
function compileLogic(decisive: boolean, first: Evaluate, second: Evaluate): Evaluate {
  const decide = (value: Value, run: Run): MaybePromise<Value> => {
    if (asCondition(value) === decisive) return decisive;
    const other = second(run);
    return other instanceof Promise ? other.then(asCondition) : asCondition(other);
  };
  return (run) => after(first(run), run, decide);
}

function compileAccess(node: ExpressionOf<"name" | "member">, macros: Macros, required: boolean): Step<Given> {
  if (node.kind === "name") return compilePath([node.name], required);
  const path = fixedPath(node);
  if (path) return compilePath(path, required);

  const compile = required ? compileExpression : compileOptional;
  const evaluateKey = selector<Given>(compile(node.key, macros));
  const targetName = fixedPath(node.target)?.join(".");
  return chain<Given, Given>(compile(node.target, macros), (target, run) =>
    after(evaluateKey(run), run, (key) => {
      const value = memberOf(target, printValue(key));
      if (value === undefined && required) throw missingMember(target ?? null, key ?? null, targetName);
      return value;
    }),
  );
}
