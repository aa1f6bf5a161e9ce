import type { Limits } from "../../model/limits.ts";
import { andThen } from "../../model/maybe.ts";
import type { Scope } from "../../model/template.ts";
import type { Data } from "../../model/value.ts";
import type { InputForm } from "../../plugin/fields.ts";
import { compileParsed } from "../config/compile.ts";
import { dynamic, FAILED, type Plan } from "../config/plan.ts";
import type { Site } from "../config/site.ts";
import type { Node } from "../yaml/nodes.ts";
import { type InputDeclaration, inputDeclarations } from "./declarations.ts";
import { getDotted } from "./dotted.ts";
import { describeInput, inputResolver } from "./resolve.ts";
import { secretIds } from "./secrets.ts";

/** The inputs that a task asks for, as Pause does on resume. */
export function compileInputForm(node: Node, site: Site): Plan {
  const plan = compileParsed(node, inputDeclarations, { ...site, templates: "refused" });
  return plan.kind === "constant" ? formPlan(plan.value as InputDeclaration[], site.loading.limits) : FAILED;
}

function formPlan(inputs: InputDeclaration[], limits: Limits): Plan {
  const declared = inputs.map(describeInput);
  const resolve = inputResolver(inputs, limits);
  const secrets = secretIds(inputs);
  const hideSecrets = (values: Data, { functions }: Scope): Data => {
    for (const id of secrets) functions.hide?.(String(getDotted(values, id) ?? ""));
    return values;
  };
  return dynamic((scope): InputForm => {
    return { declared, resolve: (given) => andThen(resolve(given, scope), (values) => hideSecrets(values, scope)) };
  });
}
