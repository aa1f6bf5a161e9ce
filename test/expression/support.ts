import { compileTemplate, type TemplateOptions } from "../../src/expression/index.ts";
import type { Place, Scope, ScopeFunctions } from "../../src/model/template.ts";
import type { Data } from "../../src/model/value.ts";

export function scopeOf(names: Data = {}, functions: Partial<ScopeFunctions> = {}): Scope {
  return {
    get: (name) => (Object.hasOwn(names, name) ? names[name] : undefined),
    functions: {
      now: () => Date.parse("2030-05-06T07:08:09.010Z"),
      secret: (name) => `secret of ${name}`,
      ...functions,
    },
  };
}

export async function render(
  source: string,
  names?: Data,
  functions?: Partial<ScopeFunctions>,
  options?: TemplateOptions,
) {
  return compileTemplate(source, options).render(scopeOf(names, functions));
}

export function renderFor(place: Place, source: string, names?: Data, functions?: Partial<ScopeFunctions>) {
  return render(source, names, functions, { place });
}
