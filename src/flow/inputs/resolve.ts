import { andThen, mapInOrder } from "../../model/maybe.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { Scope } from "../../model/template.ts";
import type { Data, MaybePromise, Value } from "../../model/value.ts";
import type { Rendered } from "../compiled.ts";
import { withNames } from "../config/plan.ts";
import { type InputDeclaration, inDependencyOrder, type OutputDeclaration, validatorPattern } from "./declarations.ts";
import { getDotted, setDotted } from "./dotted.ts";
import { openSecrets, sealSecrets, secretIds } from "./secrets.ts";
import { type InputType, parseValue, type Rules } from "./types.ts";

type Resolver = (given: Data | undefined, scope: Scope) => MaybePromise<Data>;

/** One attempt to fill in a list of inputs or outputs. */
class Filling {
  readonly values: Data = {};
  /** Those that are off, or at fault. Whatever depends on one is off. */
  readonly unavailable = new Set<string>();
  private readonly faults: string[] = [];

  constructor(private readonly noun: "Input" | "Output") {}

  /** Keeps the value that `find` gives, or notes why there is none. */
  fill(id: string, find: () => MaybePromise<Value>): MaybePromise<void> {
    const keep = (value: Value): void => setDotted(this.values, id, value);
    const note = (error: unknown): void => {
      if (!(error instanceof TriplineError) || error.kind === "unavailable") throw error;
      this.unavailable.add(id);
      this.faults.push(`${this.noun} "${id}": ${describeError(error)}`);
    };
    try {
      const found = find();
      return found instanceof Promise ? found.then(keep, note) : keep(found);
    } catch (error) {
      return note(error);
    }
  }

  finish(): Data {
    if (this.faults.length === 0) return this.values;
    throw new TriplineError(`${this.noun.toLowerCase()}.invalid`, { problem: this.faults.join(" ") });
  }
}

/** Gives the function that checks given values and adds the defaults. Its error names every input at fault. */
export function inputResolver(declared: readonly InputDeclaration[]): Resolver {
  const inputs = inDependencyOrder(declared).map((input) => ({ input, rules: rulesOf(input) }));
  return (given, outer) => {
    const filling = new Filling("Input");
    // An input sees those before it. In a Pause it also sees the flow's own.
    const scope = (): Scope =>
      withNames(outer, { inputs: { ...(outer.get("inputs") as Data | undefined), ...filling.values } });
    const resolve = ({ input, rules }: (typeof inputs)[number]): MaybePromise<void> =>
      filling.fill(input.id, () =>
        andThen(isOn(input, filling, scope), (on) => {
          if (on) return resolveOne(input, rules, given && getDotted(given, input.id), scope);
          filling.unavailable.add(input.id);
          return null;
        }),
      );
    return andThen(mapInOrder(inputs, resolve), () => filling.finish());
  };
}

/** A flow's own inputs are stored, so the SECRET ones come out sealed. A replay gives them sealed too. */
export function sealingResolver(declared: readonly InputDeclaration[]): Resolver {
  const resolve = inputResolver(declared);
  const secrets = secretIds(declared);
  if (secrets.length === 0) return resolve;
  return (given, scope) => {
    const resolving = resolve(given && openSecrets(given, secrets, scope.functions), scope);
    return andThen(resolving, (values) => sealSecrets(values, secrets, scope.functions));
  };
}

export function rulesOf({ validator, ...input }: InputDeclaration): Rules {
  const choices = isOpen(input) ? undefined : input.values;
  return { ...input, choices, validator: validator === undefined ? undefined : validatorPattern(validator) };
}

function isOpen({ type, required, allowCustomValue }: InputDeclaration): boolean {
  return allowCustomValue === true || (type === "SELECT" && !required);
}

function isOn({ dependsOn }: InputDeclaration, filling: Filling, scope: () => Scope): MaybePromise<boolean> {
  if (dependsOn?.inputs.some((id) => filling.unavailable.has(id))) return false;
  return dependsOn?.condition?.render(scope()) ?? true;
}

function resolveOne(
  input: InputDeclaration,
  rules: Rules,
  given: Value | undefined,
  scope: () => Scope,
): MaybePromise<Value> {
  const { type, defaults, expression } = input;
  return andThen(expression?.render(scope()) ?? input.values, (values) => {
    const fallback = (): MaybePromise<Value | undefined> =>
      defaults ? defaults.render(scope()) : input.autoSelectFirst ? firstOf(type, values) : undefined;
    return andThen(isAbsent(type, given) ? fallback() : given, (value) => {
      if (!isAbsent(type, value))
        return parseValue(type, value as Value, expression && !isOpen(input) ? { ...rules, choices: values } : rules);
      if (!input.required) return null;
      throw new TriplineError("input.missing", { problem: "It is required.", fix: `Give it a value of type ${type}.` });
    });
  });
}

function firstOf(type: InputType, values: string[] | undefined): Value | undefined {
  return type === "MULTISELECT" ? values?.slice(0, 1) : values?.[0];
}

/** A form sends an empty field for what was not filled in. Only for a STRING is that a value. */
export function isAbsent(type: InputType, value: Value | undefined): boolean {
  return value === undefined || value === null || (value === "" && type !== "STRING");
}

export function outputRenderer(declared: readonly OutputDeclaration[]): Rendered<Data> {
  const secrets = secretIds(declared);
  return {
    repeatable: declared.every(({ value }) => value.repeatable),
    render(scope) {
      const filling = new Filling("Output");
      const render = (output: OutputDeclaration): MaybePromise<void> =>
        filling.fill(output.id, () => renderOutput(output, scope));
      return andThen(mapInOrder(declared, render), () => sealSecrets(filling.finish(), secrets, scope.functions));
    },
  };
}

function renderOutput({ type, required, value }: OutputDeclaration, scope: Scope): MaybePromise<Value> {
  const parse = (rendered: Value): Value =>
    !required && isAbsent(type, rendered) ? null : parseValue(type, rendered, {});
  if (required) return andThen(value.render(scope), parse);
  return (async () => value.render(scope))().then(parse, () => null);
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
