import { hash } from "node:crypto";
import { DEFAULT_LIMITS } from "../model/limits.ts";
import { shellWords } from "../model/shell-words.ts";
import type { Place, Scope, ShellText } from "../model/template.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";
import type { TemplateLimits } from "./budget.ts";
import { compileExpression } from "./compile/expressions.ts";
import { type Dependencies, findDependencies } from "./compile/reads.ts";
import { compileBlock, compileMacros, type Macros } from "./compile/statements.ts";
import { after, chain, type Step } from "./compile/steps.ts";
import { Fault, type Site } from "./errors.ts";
import { Origin } from "./origin.ts";
import { checkPlacement } from "./places/check.ts";
import { LANGUAGES } from "./places/index.ts";
import type { Variables } from "./places/language.ts";
import { splitLeadingJoin } from "./places/leading-join.ts";
import { EscapedOutput, Layout, TextOutput } from "./places/output.ts";
import { Run } from "./run.ts";
import type { Statement, StatementOf } from "./syntax/ast.ts";
import { parseTemplate } from "./syntax/parse-template.ts";

export interface TemplateOptions {
  /** "text" by default, which escapes nothing. */
  place?: Place | undefined;
  /** The flow's `vars`, so that the text around a value can be judged before it is rendered. */
  variables?: Data | undefined;
  limits?: TemplateLimits | undefined;
}

/** Compiled once and rendered many times. A result is a promise only if the template had to wait for something. */
export interface Template extends Readonly<Dependencies> {
  readonly render: (scope: Scope) => MaybePromise<string>;
  /** For the shell place, whose values travel apart from the source. */
  readonly renderShell: (scope: Scope) => MaybePromise<ShellText>;
  /** Like `render`, but a template that is one expression gives its value, of whatever type. */
  readonly evaluate: (scope: Scope) => MaybePromise<Value>;
}

const NO_VARIABLES: Variables = {
  add() {
    throw new Error("Only the shell place has variables.");
  },
};

/** Throws a TemplateError, as rendering does. */
export function compileTemplate(source: string, options: TemplateOptions = {}): Template {
  try {
    return compile(source, options);
  } catch (error) {
    throw located(error, { offset: 0, text: source });
  }
}

function compile(source: string, { place = "text", variables, limits = DEFAULT_LIMITS }: TemplateOptions): Template {
  const tree = parseTemplate(source);
  const language = LANGUAGES[place];
  const body = language?.splitsLeadingJoin ? splitLeadingJoin(tree.body) : tree.body;
  const macros = compileMacros(tree);
  const execute = compileBlock(body, macros);
  if (language) checkPlacement({ ...tree, body }, language, variables);
  const layout = language && new Layout(language);
  const { reads, readsMore, repeatable } = findDependencies(tree);

  function start<T>(step: Step<T>, scope: Scope): MaybePromise<T> {
    const run = new Run(scope, limits, layout ? new EscapedOutput(layout) : new TextOutput());
    try {
      const result = step(run);
      return result instanceof Promise ? locating(result, run, source) : result;
    } catch (error) {
      throw located(error, siteOf(run, source));
    }
  }

  const finishText = (_done: unknown, run: Run): string =>
    place === "shell" ? selfContained(finishShell(run, source)) : finish(run, NO_VARIABLES);
  // Not `chain`, whose one call site serves every kind of step, so that the engine cannot inline through it.
  const toText: Step<string> = (run) => after(execute(run), run, finishText);
  const toShell = chain(execute, (_done, run) => finishShell(run, source));
  const lone = loneExpression(tree.body);
  const toValue = lone ? compileValue(lone, macros) : toText;

  return {
    reads,
    readsMore,
    repeatable,
    render: (scope) => start(toText, scope),
    renderShell: (scope) => start(toShell, scope),
    evaluate: (scope) => start(toValue, scope),
  };
}

/** Space around it does not count, since a YAML block ends in a line break. */
function loneExpression(body: Statement[]): StatementOf<"print"> | undefined {
  const [first, ...others] = body.filter((statement) => statement.kind !== "text" || statement.text.trim() !== "");
  return first?.kind === "print" && others.length === 0 ? first : undefined;
}

function compileValue({ value, site }: StatementOf<"print">, macros: Macros): Step<Value> {
  const evaluate = chain(compileExpression(value, macros), reported);
  return (run) => {
    run.site = site;
    return evaluate(run);
  };
}

function reported(value: Value, run: Run): Value {
  if (run.origin === Origin.data) run.scope.onData?.(run.print(value));
  return value;
}

function finish(run: Run, variables: Variables): string {
  const text = run.output.finish(run, variables);
  // A character is at most three bytes, so short text need not be measured.
  if (text.length * 3 > run.limits.maxValueSize) run.allowSize(Buffer.byteLength(text));
  return text;
}

function finishShell(run: Run, template: string): ShellText {
  // Two templates may be joined into one script, so each has names of its own.
  const prefix = `TRIPLINE_${hash("sha1", template).slice(0, 8).toUpperCase()}_`;
  const names = new Map<string, string>();
  const source = finish(run, {
    add: (text) => names.getOrInsert(text, `${prefix}${names.size + 1}`),
  });
  return { source, variables: Object.fromEntries([...names].map(([text, name]) => [name, text])) };
}

/** For a script file, which has to set its variables itself. They share a line with what follows the shebang. */
function selfContained({ source, variables }: ShellText): string {
  const assignments = Object.entries(variables).map(([name, text]) => `${name}=${shellWords(text)}; `);
  return source.replace(/^(#!.*\n)?/, (shebang) => shebang + assignments.join(""));
}

function locating<T>(result: Promise<T>, run: Run, source: string): Promise<T> {
  return result.catch((error: unknown) => Promise.reject(located(error, siteOf(run, source))));
}

function siteOf({ site, expandedAt }: Run, source: string): Site {
  return { offset: expandedAt ?? site?.offset ?? 0, text: site?.text ?? source };
}

function located(error: unknown, site: Site): unknown {
  if (error instanceof Fault) return error.at(site);
  // The engine's own limits: the depth of its stack, and the length of a text.
  if (error instanceof RangeError)
    return new Fault("A value is too large or nests too deeply.", undefined, "limit").at(site);
  return error;
}
