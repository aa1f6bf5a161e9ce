import type { Limits } from "../../model/limits.ts";
import { andThen, mapInOrder } from "../../model/maybe.ts";
import { isRefusal } from "../../model/problem.ts";
import type { Scope } from "../../model/template.ts";
import type { Data, MaybePromise, Value } from "../../model/value.ts";
import type { Rendered } from "../compiled.ts";
import type { OutputDeclaration } from "./declarations.ts";
import { Filling } from "./filling.ts";
import { sealSecrets, secretIds } from "./secrets.ts";
import { isAbsent, parseValue } from "./types.ts";

export function outputRenderer(declared: readonly OutputDeclaration[], limits: Limits): Rendered<Data> {
  const secrets = secretIds(declared);
  return {
    repeatable: declared.every(({ value }) => value.repeatable),
    render(scope) {
      const filling = new Filling("Output");
      const render = (output: OutputDeclaration): MaybePromise<void> =>
        filling.fill(output.id, () => renderOutput(output, scope, limits));
      return andThen(mapInOrder(declared, render), () => sealSecrets(filling.finish(), secrets, scope.functions));
    },
  };
}

function renderOutput({ type, required, value }: OutputDeclaration, scope: Scope, limits: Limits): MaybePromise<Value> {
  const parse = (rendered: Value): Value =>
    !required && isAbsent(type, rendered) ? null : parseValue(type, rendered, { limits });
  if (required) return andThen(value.render(scope), parse);
  return (async () => value.render(scope))().then(parse, asAbsent);
}

/** A store that is down says nothing about the value, so that is no reason to give null for it. */
function asAbsent(error: unknown): null {
  if (isRefusal(error)) return null;
  throw error;
}
