import type { Limits } from "../../model/limits.ts";
import { describeError } from "../../model/problem.ts";
import { suggestFrom } from "../../model/suggest.ts";
import type { Scope } from "../../model/template.ts";
import type { Value } from "../../model/value.ts";
import type { Loader } from "../loader.ts";
import type { Finding, Problems } from "../problems.ts";
import { childOf, type MapNode, nearestNode, textOf, toData } from "../yaml/nodes.ts";
import type { InputDeclaration } from "./declarations.ts";
import { getDotted, groupsOf } from "./dotted.ts";
import { rulesOf } from "./resolve.ts";
import { isAbsent, parseValue } from "./types.ts";

/** Warns of defaults and triggers that will not satisfy the flow's inputs. */
export function doubtInputs(
  { problems, limits, root, triggerNodes }: Loader,
  inputs: readonly InputDeclaration[],
): void {
  inputs.forEach((input, index) => {
    const doubt = doubtAboutDefault(input, limits);
    if (doubt) problems.warn(nearestNode(root, ["inputs", index, "defaults"]).offset, doubt);
  });
  const needed = inputs.filter(isAlwaysNeeded).map(({ id }) => id);
  const known = new Set(inputs.flatMap(({ id }) => [id, ...groupsOf(id)]));
  for (const trigger of triggerNodes) if (!problems.isCrowded) doubtTrigger(trigger, needed, known, problems);
}

function isAlwaysNeeded({ required, defaults, dependsOn, autoSelectFirst }: InputDeclaration): boolean {
  return required && !defaults && !dependsOn && !autoSelectFirst;
}

function doubtAboutDefault(input: InputDeclaration, limits: Limits): Finding | undefined {
  if (!input.defaults?.isConstant) return undefined;
  const value = input.defaults.render(undefined as unknown as Scope) as Value;
  try {
    if (!isAbsent(input.type, value)) parseValue(input.type, value, rulesOf(input, input.values, limits));
    return undefined;
  } catch (error) {
    const problem = `The default of input "${input.id}" would be refused: ${describeError(error)}`;
    return { code: "flow.bad-default", problem, fix: "Correct the default, or remove it." };
  }
}

function doubtTrigger(trigger: MapNode, needed: string[], known: Set<string>, problems: Problems): void {
  const written = childOf(trigger, "inputs");
  if (written && written.kind !== "map") return;
  const triggerId = textOf(childOf(trigger, "id"));
  const given = written ? toData(written) : {};
  for (const id of needed) {
    if (getDotted(given, id) !== undefined) continue;
    problems.warn(trigger.offset, {
      code: "flow.missing-input",
      problem: `Trigger "${triggerId}" gives no value for the required input "${id}", so its events will be INVALID.`,
      fix: `Set "inputs.${id}" on the trigger, or give the input a default.`,
    });
  }
  for (const [key, value] of written?.entries ?? []) {
    if (known.has(key) || problems.isCrowded) continue;
    problems.warn(value.keyOffset ?? value.offset, {
      code: "flow.unknown-input",
      problem: `Trigger "${triggerId}" sets the input "${key}", but the flow has none of that name.`,
      fix: known.size > 0 ? suggestFrom(key, [...known]) : 'Declare it under "inputs".',
    });
  }
}
