import { matchesWhole } from "../../expression/index.ts";
import type { Limits } from "../../model/limits.ts";
import { andThen, mapInOrder } from "../../model/maybe.ts";
import { TriplineError } from "../../model/problem.ts";
import type { Scope } from "../../model/template.ts";
import type { Data, MaybePromise, Value } from "../../model/value.ts";
import type { AskedInput } from "../../plugin/fields.ts";
import { quote } from "../config/explain.ts";
import { withNames } from "../config/plan.ts";
import { type InputDeclaration, inDependencyOrder } from "./declarations.ts";
import { getDotted } from "./dotted.ts";
import { Filling } from "./filling.ts";
import { openSecrets, sealSecrets, secretIds } from "./secrets.ts";
import { isAbsent, parseValue, type Rules } from "./types.ts";

type Resolver = (given: Data | undefined, scope: Scope) => MaybePromise<Data>;

type ResolveOne = (input: InputDeclaration, given: Value | undefined, scope: () => Scope) => MaybePromise<Value>;

/** Has `resolve` find the value of each input that is on. They come in the order of their dependencies. */
function fillIn(
  inputs: readonly InputDeclaration[],
  given: Data | undefined,
  outer: Scope,
  resolve: ResolveOne,
): MaybePromise<Filling> {
  const filling = new Filling("Input");
  // An input sees those before it. In a Pause it also sees the flow's own.
  const scope = (): Scope =>
    withNames(outer, { inputs: { ...(outer.get("inputs") as Data | undefined), ...filling.values } });

  const findValue = (input: InputDeclaration): MaybePromise<Value> =>
    andThen(isOn(input, filling, scope), (on) => {
      if (on) return resolve(input, given && getDotted(given, input.id), scope);
      filling.unavailable.add(input.id);
      return null;
    });
  const filled = mapInOrder(inputs, (input) => filling.fill(input.id, () => findValue(input)));
  return andThen(filled, () => filling);
}

/** Gives the function that checks given values and adds the defaults. Its error names every input at fault. */
function inputResolver(declared: readonly InputDeclaration[], limits: Limits): Resolver {
  const inputs = inDependencyOrder(declared);
  const resolve: ResolveOne = (input, given, scope) => resolveOne(input, given, scope, limits);
  return (given, outer) => andThen(fillIn(inputs, given, outer, resolve), (filling) => filling.finish());
}

/** The inputs that are on beside the values given so far, for a form that is being filled in. */
export async function askedInputs(
  declared: readonly InputDeclaration[],
  limits: Limits,
  givenSoFar: Data,
  outer: Scope,
): Promise<AskedInput[]> {
  const asked: AskedInput[] = [];
  await fillIn(inDependencyOrder(declared), givenSoFar, outer, async (input, given, scope) => {
    // Listed first, since it is still asked for if its choices fail to render.
    const entry: AskedInput = { id: input.id };
    asked.push(entry);
    entry.values = await (input.expression?.render(scope()) ?? input.values);
    // A file is uploaded only with the run.
    if (input.type === "FILE" && given !== undefined) return given;
    return resolveOne({ ...input, expression: undefined, values: entry.values }, given, scope, limits);
  });
  return asked;
}

/** Inputs are stored, so the SECRET ones come out sealed. A replay gives them sealed too. */
export function sealingResolver(declared: readonly InputDeclaration[], limits: Limits): Resolver {
  const resolve = inputResolver(declared, limits);
  const secrets = secretIds(declared);
  if (secrets.length === 0) return resolve;
  return (given, scope) => {
    const resolving = resolve(given && openSecrets(given, secrets, scope.functions), scope);
    return andThen(resolving, (values) => sealSecrets(values, secrets, scope.functions));
  };
}

export function rulesOf(input: InputDeclaration, values: string[] | undefined, limits: Limits): Rules {
  const { type, required, allowCustomValue, min, max, after, before, itemType } = input;
  const takesAny = allowCustomValue || (type === "SELECT" && !required);
  return { min, max, after, before, itemType, limits, choices: takesAny ? undefined : values };
}

function isOn({ dependsOn }: InputDeclaration, filling: Filling, scope: () => Scope): MaybePromise<boolean> {
  if (dependsOn?.inputs.some((id) => filling.unavailable.has(id))) return false;
  return dependsOn?.condition?.render(scope()) ?? true;
}

function resolveOne(
  input: InputDeclaration,
  given: Value | undefined,
  scope: () => Scope,
  limits: Limits,
): MaybePromise<Value> {
  return andThen(input.expression?.render(scope()) ?? input.values, (values) => {
    const chosen = isAbsent(input.type, given) ? defaultOf(input, values, scope) : given;
    return andThen(chosen, (value) => check(input, value, rulesOf(input, values, limits)));
  });
}

function defaultOf(
  input: InputDeclaration,
  values: string[] | undefined,
  scope: () => Scope,
): MaybePromise<Value | undefined> {
  if (input.defaults) return input.defaults.render(scope());
  if (!input.autoSelectFirst) return undefined;
  return input.type === "MULTISELECT" ? values?.slice(0, 1) : values?.[0];
}

function check(
  { type, required, validator }: InputDeclaration,
  given: Value | undefined,
  rules: Rules,
): MaybePromise<Value> {
  if (isAbsent(type, given)) {
    if (!required) return null;
    throw new TriplineError("input.missing", { problem: "It is required.", fix: `Give it a value of type ${type}.` });
  }
  const value = parseValue(type, given as Value, rules);
  if (validator === undefined) return value;
  return andThen(matchesWhole(validator, value as string, rules.limits), (matches) => {
    if (matches) return value;
    const problem = `${type === "SECRET" ? "It" : quote(value)} does not match its validator.`;
    throw new TriplineError("input.invalid", { problem, fix: `Give text that matches ${validator}` });
  });
}

/** The declaration as plain data, with its templates as they were written. */
export function describeInput({ defaults, expression, dependsOn, ...plain }: InputDeclaration): Data {
  return {
    ...plain,
    defaults: defaults?.written,
    expression: expression?.written,
    dependsOn: dependsOn && { inputs: dependsOn.inputs, condition: dependsOn.condition?.written },
  };
}
