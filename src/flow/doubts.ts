import { describeError } from "../model/problem.ts";
import { nearestName, suggestFrom } from "../model/suggest.ts";
import type { Scope } from "../model/template.ts";
import type { Value } from "../model/value.ts";
import { shapeOf } from "./config/shape.ts";
import type { Reading } from "./config/site.ts";
import type { InputDeclaration } from "./inputs/declarations.ts";
import { getDotted } from "./inputs/dotted.ts";
import { isAbsent, rulesOf } from "./inputs/resolve.ts";
import { parseValue } from "./inputs/types.ts";
import type { Loader } from "./loader.ts";
import type { Finding } from "./problems.ts";
import { childOf, type MapNode, nearestNode, textOf, toData } from "./yaml/nodes.ts";

type Doubt = Omit<Finding, "severity">;

const NAMES = "flow execution task tasks taskrun parent parents item inputs outputs vars labels trigger envs".split(
  " ",
);

/** Warns of what Kestra would load, but will most likely fail when it runs. `inputs` is undefined if they have errors. */
export function reportDoubts(loader: Loader, inputs: readonly InputDeclaration[] | undefined): void {
  const warn = (offset: number, doubt: Doubt): void => loader.problems.add(offset, { ...doubt, severity: "warning" });
  loader.defaults.reportUnusedKeys();
  for (const reading of loader.readings) {
    if (loader.problems.isCrowded) break;
    const doubt = doubtAbout(reading, loader, inputs);
    if (doubt) warn(reading.offset(), doubt);
  }
  if (!inputs) return;
  inputs.forEach((input, index) => {
    const doubt = doubtAboutDefault(input);
    if (doubt) warn(nearestNode(loader.root, ["inputs", index, "defaults"]).offset, doubt);
  });
  for (const trigger of loader.triggerNodes) checkTriggerInputs(trigger, inputs, warn);
}

function doubtAbout(
  { path, guarded }: Reading,
  loader: Loader,
  inputs: readonly InputDeclaration[] | undefined,
): Doubt | undefined {
  const [name, key, field] = path;
  if (name !== undefined && !NAMES.includes(name)) return doubtAboutRoot(name);
  if (key === undefined) return undefined;
  if (name === "outputs") return doubtAboutOutput(key, guarded ? undefined : field, loader);
  if (guarded) return undefined;
  if (name === "inputs" && inputs)
    return doubtAboutName(
      "input",
      key,
      inputs.map(({ id }) => id.split(".")[0] as string),
    );
  if (name === "vars") return doubtAboutName("variable", key, Object.keys(loader.variables ?? {}));
  return undefined;
}

/** Some tasks give their templates names of their own, so only what looks like a slip is doubted. */
function doubtAboutRoot(name: string): Doubt | undefined {
  const meant = name === "variables" ? "vars" : nearestName(name, NAMES);
  if (!meant) return undefined;
  return { code: "flow.unknown-name", problem: `Templates have no name "${name}".`, fix: `Did you mean "${meant}"?` };
}

function doubtAboutOutput(taskId: string, field: string | undefined, { tasks }: Loader): Doubt | undefined {
  const task = tasks.get(taskId);
  if (!task) return doubtAboutName("task", taskId, [...tasks.keys()]);
  const output = task.definition && "output" in task.definition ? task.definition.output : undefined;
  if (!output || field === undefined || Object.hasOwn(output.shape, field)) return undefined;
  // Inside a loop the next key is an item, so only what looks like a slip is doubted.
  const shape = shapeOf(output);
  const meant = shape.kind === "object" && !shape.rest ? nearestName(field, Object.keys(output.shape)) : undefined;
  if (!meant) return undefined;
  return {
    code: "flow.unknown-output",
    problem: `Task "${taskId}" has no output "${field}".`,
    fix: `Did you mean "${meant}"?`,
  };
}

function doubtAboutName(noun: string, name: string, known: string[]): Doubt | undefined {
  if (known.includes(name)) return undefined;
  const hyphenated = known.find((other) => other.startsWith(`${name}-`));
  const advice = known.length > 0 ? suggestFrom(name, known) : `Declare it under "${noun}s".`;
  return {
    code: `flow.unknown-${noun}`,
    problem: `This reads the ${noun} "${name}", but the flow has none of that name.`,
    fix: hyphenated ? `A hyphen subtracts. Write ['${hyphenated}'] in place of .${hyphenated}.` : advice,
  };
}

function doubtAboutDefault(input: InputDeclaration): Doubt | undefined {
  if (!input.defaults?.isConstant) return undefined;
  const value = input.defaults.render(undefined as unknown as Scope) as Value;
  try {
    if (!isAbsent(input.type, value)) parseValue(input.type, value, rulesOf(input));
    return undefined;
  } catch (error) {
    const problem = `The default of input "${input.id}" would be refused: ${describeError(error)}`;
    return { code: "flow.bad-default", problem, fix: "Correct the default, or remove it." };
  }
}

function checkTriggerInputs(
  trigger: MapNode,
  inputs: readonly InputDeclaration[],
  warn: (offset: number, doubt: Doubt) => void,
): void {
  const written = childOf(trigger, "inputs");
  if (written && written.kind !== "map") return;
  const triggerId = textOf(childOf(trigger, "id"));
  const given = written ? toData(written) : {};
  for (const { id, required, defaults, dependsOn, autoSelectFirst } of inputs) {
    if (!required || defaults || dependsOn || autoSelectFirst || getDotted(given, id) !== undefined) continue;
    warn(trigger.offset, {
      code: "flow.missing-input",
      problem: `Trigger "${triggerId}" gives no value for the required input "${id}", so its events will be INVALID.`,
      fix: `Set "inputs.${id}" on the trigger, or give the input a default.`,
    });
  }
  const ids = inputs.map(({ id }) => id);
  for (const [key, value] of written?.entries ?? []) {
    if (ids.some((id) => id === key || id.startsWith(`${key}.`))) continue;
    warn(value.keyOffset ?? value.offset, {
      code: "flow.unknown-input",
      problem: `Trigger "${triggerId}" sets the input "${key}", but the flow has none of that name.`,
      fix: ids.length > 0 ? suggestFrom(key, ids) : 'Declare it under "inputs".',
    });
  }
}
