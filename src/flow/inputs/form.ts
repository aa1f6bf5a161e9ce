import type { Limits } from "../../model/limits.ts";
import type { InputForm } from "../../plugin/fields.ts";
import { compileParsed } from "../config/compile.ts";
import { dynamic, FAILED, type Plan } from "../config/plan.ts";
import type { Site } from "../config/site.ts";
import type { Node } from "../yaml/nodes.ts";
import { type InputDeclaration, inputDeclarations } from "./declarations.ts";
import { askedInputs, describeInput, sealingResolver } from "./resolve.ts";
import { openSecrets, secretIds } from "./secrets.ts";

/** The inputs that a task asks for, as Pause does on resume. */
export function compileInputForm(node: Node, site: Site): Plan {
  const plan = compileParsed(node, inputDeclarations, { ...site, templates: "refused" });
  return plan.kind === "constant" ? formPlan(plan.value as InputDeclaration[], site.loading.limits) : FAILED;
}

function formPlan(inputs: InputDeclaration[], limits: Limits): Plan {
  const declared = inputs.map(describeInput);
  const resolve = sealingResolver(inputs, limits);
  const secrets = secretIds(inputs);
  return dynamic(
    (scope): InputForm => ({
      declared,
      ask: (givenSoFar) => askedInputs(inputs, limits, givenSoFar, scope),
      resolve: (given) => resolve(given, scope),
      open: (values) => openSecrets(values, secrets, scope.functions),
    }),
  );
}
