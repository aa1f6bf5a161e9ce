import type { MaybePromise, Value } from "../../model/value.ts";
import type { Run } from "../run.ts";
import type { Given } from "../values/expect.ts";
import { printValue } from "../values/print.ts";

interface Builtin {
  /** In order. `name?` may be left out, and `...name` takes any number. */
  parameters: readonly string[];
  /** The steps that one call counts for, if it is slower than most. */
  cost?: number;
}

export interface Filter extends Builtin {
  apply(input: Value, args: Given[], run: Run): MaybePromise<Value>;
  /** Otherwise null passes through. */
  takesNull?: boolean;
  /** It is not charged for its input and result: its work does not grow with them, or it pays by itself. */
  glances?: boolean;
}

export interface TemplateFunction extends Builtin {
  apply(args: Given[], run: Run): MaybePromise<Value>;
  /** Its result comes from outside the template: it is data, and may differ from one call to the next. */
  outside?: boolean;
  /** Its arguments only pick the result, whose origin it sets itself. */
  choosesOnly?: boolean;
  /** The top-level names that it looks at. */
  reads?: readonly string[];
}

export function filter(parameters: string[], apply: Filter["apply"], traits?: Partial<Filter>): Filter {
  return { parameters, apply, ...traits };
}

/** A filter that takes its input and its one argument, if any, as text. */
export function textFilter(parameters: string[], apply: (text: string, argument: string) => Value): Filter {
  return filter(parameters, (input, args) => apply(printValue(input), printValue(args[0])));
}

export function templateFunction(
  parameters: string[],
  apply: TemplateFunction["apply"],
  traits?: Partial<TemplateFunction>,
): TemplateFunction {
  return { parameters, apply, ...traits };
}

export function optionalText(value: Given): string | undefined {
  return value === undefined || value === null ? undefined : printValue(value);
}

/** Loads a heavy library on first use. Once it is there, asking for it makes no promise. */
export function onFirstUse<Library>(load: () => Promise<Library>): () => MaybePromise<Library> {
  let loaded: MaybePromise<Library> | undefined;
  return () => {
    loaded ??= load().then((library) => {
      loaded = library;
      return library;
    });
    return loaded;
  };
}
