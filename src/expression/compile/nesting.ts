import { mapInOrder } from "../../model/maybe.ts";
import { isData, type MaybePromise, type Value } from "../../model/value.ts";
import { Fault, TemplateError } from "../errors.ts";
import { Origin } from "../origin.ts";
import { TextOutput } from "../places/output.ts";
import { Locals, type Run, type Traced } from "../run.ts";
import type { Expression, ExpressionOf, Macro } from "../syntax/ast.ts";
import { hasMarkup, parseTemplate } from "../syntax/parse-template.ts";
import { asCondition } from "../values/expect.ts";
import { entriesOf } from "../values/print.ts";
import { bindArguments } from "./calls.ts";
import { compileExpression } from "./expressions.ts";
import { type CompiledMacro, compileBlock, compileMacros, type Macros, stepsFor } from "./statements.ts";
import { after, all, chain, type Evaluate, type Execute, traced, untraced } from "./steps.ts";

// Templates inside templates: macros, `render()` and the body of a `filter` tag.

const MAX_DEPTH = 100;
const STEPS_PER_COMPILED_CHARACTER = 20;
const MAX_CACHED_CHARACTERS = 1_000_000;

/** Gives what `execute` prints as one value, which is the author's only if all of it is. */
export function capturing(execute: Execute): Evaluate {
  return (run) => {
    const { output, origin, site } = run;
    const captured = new TextOutput();
    run.output = captured;
    return after(execute(run), run, () => {
      Object.assign(run, { output, origin, site });
      run.touch(captured.origin);
      return captured.text;
    });
  };
}

function nested(execute: Execute, locals: Locals, run: Run): MaybePromise<void> {
  if (++run.depth > MAX_DEPTH) {
    const problem = `Macros and render() calls nest more than ${MAX_DEPTH} deep.`;
    throw new Fault(problem, "Look for one that calls itself without end.", "limit");
  }
  const outer = run.locals;
  run.locals = locals;
  return after(execute(run), run, () => {
    run.locals = outer;
    run.depth--;
  });
}

export function bindMacroArguments(node: ExpressionOf<"call">, { parameters }: Macro): (Expression | undefined)[] {
  return bindArguments(
    node,
    parameters.map(([name]) => `${name}?`),
  );
}

export function compileMacroCall(node: ExpressionOf<"call">, macros: Macros): Execute {
  const macro = macros.get(node.name) as CompiledMacro;
  const { parameters, size } = macro.definition;
  const bound = bindMacroArguments(node, macro.definition);
  const args = parameters.map((_, position) => {
    const given = bound[position];
    return traced(given ? compileExpression(given, macros) : (run) => macro.fallbacks[position]?.(run) ?? null);
  });

  return chain(all(args), (values, run) => {
    run.spend(stepsFor(size) * 2);
    const locals = new Locals();
    for (const [position, [name]] of parameters.entries()) locals.set(name, values[position] as Traced);
    return nested(macro.execute, locals, run);
  });
}

export function isRenderCall({ name }: ExpressionOf<"call">, macros: ReadonlyMap<string, unknown>): boolean {
  return (name === "render" || name === "renderOnce") && !macros.has(name);
}

/** Only the author's text is expanded. Anything else comes back as it is, braces and all. */
export function compileRender(node: ExpressionOf<"call">, macros: Macros): { evaluate: Evaluate; print: Execute } {
  const once = node.name === "renderOnce";
  const [subject, recursive] = bindArguments(node, once ? ["toRender"] : ["toRender", "recursive?"]);
  const args = all([
    traced(compileExpression(subject as Expression, macros)),
    traced(recursive ? compileExpression(recursive, macros) : () => !once),
  ]);

  const evaluateWith = ([given, flag]: Traced[], run: Run): MaybePromise<Value> => {
    const value = untraced(given as Traced, run);
    return given?.origin === Origin.author ? expandAll(value, asCondition(flag?.value), run) : value;
  };
  const printWith = (values: Traced[], run: Run): MaybePromise<unknown> => {
    const [given, flag] = values;
    const isTemplate = given?.origin === Origin.author && typeof given.value === "string";
    if (isTemplate) return expand(given.value as string, asCondition(flag?.value), run);
    return after(evaluateWith(values, run), run, (value) => run.output.insert(value, run));
  };
  return { evaluate: chain(args, evaluateWith), print: chain(args, printWith) };
}

function expandAll(value: Value, recursive: boolean, run: Run): MaybePromise<Value> {
  if (typeof value === "string") return hasMarkup(value) ? capturing(() => expand(value, recursive, run))(run) : value;
  if (Array.isArray(value)) return mapInOrder(value, (item) => expandAll(item, recursive, run));
  if (!isData(value)) return value;
  const entries = mapInOrder(entriesOf(value), (entry) => expandAll(entry, recursive, run));
  return after(entries, run, (expanded) => Object.fromEntries(expanded as [string, Value][]));
}

/** Runs `source` as a template that writes into the current output. */
export function expand(source: string, recursive: boolean, run: Run): MaybePromise<void> {
  const { expands, expandedAt } = run;
  run.spend(source.length * STEPS_PER_COMPILED_CHARACTER);
  const execute = compileCached(source);
  run.expands = recursive;
  run.expandedAt ??= run.site?.offset;
  return after(nested(execute, new Locals(run.locals), run), run, () => {
    Object.assign(run, { expands, expandedAt });
  });
}

const cache = new Map<string, Execute>();
let cachedCharacters = 0;

function compileCached(source: string): Execute {
  const known = cache.get(source);
  if (known) return known;
  try {
    const tree = parseTemplate(source);
    const execute = compileBlock(tree.body, compileMacros(tree));
    cachedCharacters += source.length;
    if (cachedCharacters > MAX_CACHED_CHARACTERS) {
      cache.clear();
      cachedCharacters = source.length;
    }
    cache.set(source, execute);
    return execute;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw new Fault(`The text to render is not a valid template. ${error.problem}`, error.fix);
  }
}
