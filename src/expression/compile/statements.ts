import { isData, type MaybePromise, type Value } from "../../model/value.ts";
import type { Site } from "../errors.ts";
import { Origin } from "../origin.ts";
import { Locals, type Run, type Traced } from "../run.ts";
import type { Macro, Statement, StatementOf, Tree } from "../syntax/ast.ts";
import { hasMarkup } from "../syntax/parse-template.ts";
import { asCondition, asList } from "../values/expect.ts";
import { entriesOf } from "../values/print.ts";
import { compileExpression } from "./expressions.ts";
import { compileMacroCall, compileRender, expand, isRenderCall } from "./nesting.ts";
import { after, type Evaluate, type Execute, finishInTurn, inTurn, type Step, traced } from "./steps.ts";

export interface CompiledMacro {
  definition: Macro;
  execute: Execute;
  fallbacks: (Evaluate | undefined)[];
}

export type Macros = ReadonlyMap<string, CompiledMacro>;

const STEPS_PER_PASS = 5;
const SOURCE_CHARACTERS_PER_STEP = 4;

/** What one pass through a loop's or a macro's body costs, apart from the calls in it. */
export function stepsFor(sourceSize: number): number {
  return STEPS_PER_PASS + Math.floor(sourceSize / SOURCE_CHARACTERS_PER_STEP);
}

export function compileMacros(tree: Tree): Macros {
  // Every name is known before any body is compiled, since macros may call each other and themselves.
  const macros = new Map<string, CompiledMacro>();
  for (const [name, definition] of tree.macros) macros.set(name, { definition, execute: nothingMore, fallbacks: [] });
  for (const macro of macros.values()) {
    const { body, parameters } = macro.definition;
    macro.execute = compileBlock(body, macros);
    macro.fallbacks = parameters.map(([, fallback]) => fallback && compileExpression(fallback, macros));
  }
  return macros;
}

/** A tag and the text before it. Every tag evaluates one expression and then does something with the value. */
interface Instruction {
  text: string;
  site: Site;
  evaluate: Step<unknown>;
  use(value: unknown, run: Run): MaybePromise<unknown>;
}

type Action = Pick<Instruction, "evaluate" | "use">;

function action<T>(evaluate: Step<T>, use: (value: T, run: Run) => MaybePromise<unknown>): Action {
  return { evaluate, use };
}

export function compileBlock(statements: readonly Statement[], macros: Macros): Execute {
  const instructions: Instruction[] = [];
  let text = "";
  for (const statement of statements) {
    if (statement.kind === "text") {
      text += statement.text;
    } else {
      const { evaluate, use } = compileTag(statement, macros);
      instructions.push({ text, site: statement.site, evaluate, use });
      text = "";
    }
  }
  const writeRest = (_done: unknown, run: Run): void => run.output.write(text, run);

  return (run) => {
    for (let index = 0; index < instructions.length; index++) {
      const result = perform(instructions[index] as Instruction, run);
      if (result instanceof Promise)
        return after(finishInTurn(result, instructions, index + 1, run, perform), run, writeRest);
    }
    return text === "" ? undefined : run.output.write(text, run);
  };
}

function perform({ text, site, evaluate, use }: Instruction, run: Run): MaybePromise<unknown> {
  if (text !== "") run.output.write(text, run);
  run.site = site;
  run.origin = Origin.author;
  run.encoded = undefined;
  const value = evaluate(run);
  // Printing is by far the commonest use, and a direct call can be inlined.
  return use === print && !(value instanceof Promise) ? print(value as Value, run) : after(value, run, use);
}

function compileTag(statement: Exclude<Statement, { kind: "text" }>, macros: Macros): Action {
  switch (statement.kind) {
    case "print":
      return compilePrint(statement, macros);
    case "set":
      return action(traced(compileExpression(statement.value, macros)), (value, run) => {
        run.locals ??= new Locals();
        run.locals.set(statement.name, value);
      });
    case "if": {
      const body = compileBlock(statement.body, macros);
      const otherwise = compileBlock(statement.otherwise, macros);
      return action(compileExpression(statement.condition, macros), (holds, run) =>
        asCondition(holds) ? body(run) : otherwise(run),
      );
    }
    case "for":
      return compileFor(statement, macros);
  }
}

/** A macro or `render()` that is printed directly writes into the same output, so each of its values finds its own slot. */
function compilePrint({ value: node }: StatementOf<"print">, macros: Macros): Action {
  if (node.kind === "call" && macros.has(node.name)) return action(compileMacroCall(node, macros), nothingMore);
  if (node.kind === "call" && isRenderCall(node, macros)) return action(compileRender(node, macros).print, nothingMore);
  return action(compileExpression(node, macros), print);
}

function nothingMore(): void {}

function print(value: Value, run: Run): MaybePromise<unknown> {
  const isTemplate = run.expands && run.origin === Origin.author && typeof value === "string" && hasMarkup(value);
  return isTemplate ? expand(value, true, run) : run.output.insert(value, run);
}

function compileFor(statement: StatementOf<"for">, macros: Macros): Action {
  const body = compileBlock(statement.body, macros);
  const otherwise = compileBlock(statement.otherwise, macros);
  const cost = stepsFor(statement.size);

  return action(compileExpression(statement.items, macros), (collection, run) => {
    if (collection === null) return undefined;
    const items = isData(collection)
      ? entriesOf(collection).map(([key, value]) => ({ key, value }))
      : asList(collection);
    const { length } = items;
    if (length === 0) return otherwise(run);
    run.spend(cost * length);

    const outer = run.locals;
    const item: Traced = { value: null, origin: run.origin };
    const loop: Traced = { value: null, origin: Origin.service };
    const locals = new Locals(outer);
    run.locals = locals;
    const done = inTurn<Value>(items, run, (value, _run, index) => {
      item.value = value;
      loop.value = { index, revindex: length - index - 1, length, first: index === 0, last: index === length - 1 };
      locals.own.set("loop", loop).set(statement.name, item);
      return body(run);
    });
    return after(done, run, () => {
      run.locals = outer;
    });
  });
}
