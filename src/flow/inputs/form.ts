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
  const { readings, limits } = site.loading;
  const earlierReadings = readings.length;
  const plan = compileParsed(node, inputDeclarations, { ...site, templates: "refused" });
  if (plan.kind !== "constant") return FAILED;

  const inputs = plan.value as InputDeclaration[];
  // Its templates read its own inputs beside the flow's, so only their other readings are left to doubt.
  const ownNames = new Set(inputs.map(({ id }) => id.split(".")[0]));
  const formReadings = readings.splice(earlierReadings);
  readings.push(...formReadings.filter(({ path: [name, key] }) => name !== "inputs" || !ownNames.has(key)));
  return formPlan(inputs, limits);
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
