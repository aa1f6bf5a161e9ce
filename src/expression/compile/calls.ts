import { didYouMean } from "../../model/suggest.ts";
import type { MaybePromise, Value } from "../../model/value.ts";
import { TemplateError } from "../errors.ts";
import { FILTERS, FUNCTIONS, METHODS, WITHHELD } from "../library/index.ts";
import { TESTS } from "../library/tests.ts";
import { Origin } from "../origin.ts";
import type { Run } from "../run.ts";
import type { Arguments, Expression, ExpressionOf } from "../syntax/ast.ts";
import type { Given } from "../values/expect.ts";
import { compileExpression, compileFallback, compileOptional } from "./expressions.ts";
import { capturing, compileMacroCall, compileRender, isRenderCall } from "./nesting.ts";
import type { Macros } from "./statements.ts";
import { after, all, chain, combine, combineWithKnown, type Evaluate, type Step, selector } from "./steps.ts";

const STEPS_PER_CALL = 20;

interface Call {
  name: string;
  offset: number;
  args: Arguments;
}

export function compileCall(node: ExpressionOf<"call">, macros: Macros): Evaluate {
  if (macros.has(node.name)) return capturing(compileMacroCall(node, macros));
  if (isRenderCall(node, macros)) return compileRender(node, macros).evaluate;

  const builtin = FUNCTIONS.get(node.name);
  if (!builtin) throw unknown("function", node, [...FUNCTIONS.keys(), ...macros.keys(), "render", "renderOnce"]);
  const { apply, cost = STEPS_PER_CALL, outside, choosesOnly } = builtin;
  const compiled = compileArguments(node, builtin.parameters, macros);
  const args = Array.isArray(compiled) ? () => compiled : compiled;
  return chain(choosesOnly ? selector(args) : args, (values, run) => {
    run.spend(cost);
    if (outside && !choosesOnly) run.touch(Origin.data);
    return apply(values, run);
  });
}

export function compileFilter(node: ExpressionOf<"filter" | "method">, macros: Macros): Evaluate {
  if (node.kind === "filter" && node.name === "default") {
    const [fallback] = bindArguments(node, ["default"]);
    return compileFallback("default", node.input, compileExpression(fallback as Expression, macros), macros);
  }
  const input = compileExpression(node.input, macros);
  if (node.kind === "filter" && node.name === "raw") {
    bindArguments(node, []);
    return chain(selector(input), (value, run) => {
      run.touch(Origin.raw);
      return value;
    });
  }

  const builtins = node.kind === "filter" ? FILTERS : METHODS;
  const builtin = builtins.get(node.name);
  if (!builtin) throw unknown(node.kind, node, [...builtins.keys(), "default", "raw"]);
  const { apply, cost = STEPS_PER_CALL, takesNull, glances } = builtin;
  const args = compileArguments(node, builtin.parameters, macros);
  const call = (value: Value, values: Given[], run: Run): MaybePromise<Value> => {
    if (value === null && !takesNull) return null;
    run.spend(cost);
    if (glances) return apply(value, values, run);
    const result = apply(run.read(value), values, run);
    return typeof result === "string" ? run.made(result) : after(result, run, paidFor);
  };
  return Array.isArray(args) ? combineWithKnown(input, args, call) : combine(input, args, call);
}

function paidFor(value: Value, run: Run): Value {
  return run.made(value);
}

export function compileTest(node: ExpressionOf<"test">, macros: Macros): Evaluate {
  const holds = TESTS.get(node.name);
  if (!holds) throw unknown("test", node, TESTS.keys());
  const input = (node.name === "defined" ? compileOptional : compileExpression)(node.input, macros);
  return chain<Given, boolean>(input, (value, run) => holds(value ?? null, run) !== node.negated);
}

/** The values themselves, where all are literals. */
function compileArguments(call: Call, parameters: readonly string[], macros: Macros): Step<Given[]> | Given[] {
  const bound = bindArguments(call, parameters);
  if (bound.every((node): node is ExpressionOf<"literal"> | undefined => !node || node.kind === "literal")) {
    return bound.map((node) => node?.value);
  }
  return all(bound.map((node): Step<Given> => (node ? compileExpression(node, macros) : () => undefined)));
}

/** The arguments in the order of `parameters`, where `name?` may be left out and `...name` takes any number. */
export function bindArguments({ name, offset, args }: Call, parameters: readonly string[]): (Expression | undefined)[] {
  const refuse = (problem: string): TemplateError =>
    new TemplateError("arguments", offset, problem, `Write ${name}(${parameters.join(", ")}).`);
  const names = parameters.map((parameter) => parameter.replace("?", ""));
  const bound: (Expression | undefined)[] = [...args.positional];
  if (bound.length > names.length && !names.at(-1)?.startsWith("..."))
    throw refuse(`"${name}" has too many arguments.`);

  for (const [given, value] of args.named) {
    const position = names.indexOf(given);
    if (position < 0) throw refuse(`"${name}" has no argument "${given}".`);
    if (bound[position]) throw refuse(`"${name}" is given "${given}" twice.`);
    bound[position] = value;
  }
  const missing = parameters.find((parameter, position) => !bound[position] && !parameter.endsWith("?"));
  if (missing) throw refuse(`"${name}" needs the argument "${missing}".`);
  return Array.from(bound);
}

function unknown(kind: string, { name, offset }: Omit<Call, "args">, known: Iterable<string>): TemplateError {
  const instead = WITHHELD.get(name);
  if (instead) return new TemplateError("unsupported", offset, `Kestra's "${name}" is not supported.`, instead);
  return new TemplateError(`unknown-${kind}`, offset, `There is no ${kind} "${name}".`, adviceOn(kind, name, known));
}

function adviceOn(kind: string, name: string, known: Iterable<string>): string {
  if (kind !== "function" && FUNCTIONS.has(name)) return `It is a function: write ${name}(value).`;
  if (kind !== "filter" && FILTERS.has(name)) return `It is a filter: write value | ${name}.`;
  return didYouMean(name, known) ?? `The manual's page on expressions lists every ${kind}.`;
}
