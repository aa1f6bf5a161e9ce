import { nearestName, suggestFrom } from "../model/suggest.ts";
import { shapeOf } from "./config/shape.ts";
import type { Reading } from "./config/site.ts";
import type { Loader } from "./loader.ts";
import type { Finding } from "./problems.ts";

const NAMES = new Set([
  "flow",
  "execution",
  "task",
  "tasks",
  "taskrun",
  "parent",
  "parents",
  "item",
  "inputs",
  "outputs",
  "vars",
  "labels",
  "trigger",
  "envs",
]);

interface Declared {
  tasks: Loader["tasks"];
  variables: ReadonlySet<string>;
  /** Undefined when the inputs have errors. */
  inputs: ReadonlySet<string> | undefined;
}

/** Warns of templates that read what the flow does not have. Kestra would load them, and fail when they run. */
export function doubtReadings(loader: Loader, inputs: readonly { id: string }[] | undefined): void {
  const { problems, readings, tasks } = loader;
  const declared: Declared = {
    tasks,
    variables: new Set(Object.keys(loader.variables ?? {})),
    inputs: inputs && new Set(inputs.map(({ id }) => id.split(".")[0] as string)),
  };
  for (const reading of readings) {
    if (problems.isCrowded) return;
    const doubt = doubtAbout(reading, declared);
    if (doubt) problems.warn(reading.offset(), doubt);
  }
}

function doubtAbout({ path, guarded }: Reading, { tasks, variables, inputs }: Declared): Finding | undefined {
  const [name, key, field] = path;
  if (name !== undefined && !NAMES.has(name)) return doubtAboutRoot(name);
  if (key === undefined) return undefined;
  if (name === "outputs") return doubtAboutOutput(key, guarded ? undefined : field, tasks);
  if (guarded) return undefined;
  if (name === "inputs" && inputs && !inputs.has(key)) return unknown("input", key, [...inputs]);
  return name === "vars" && !variables.has(key) ? unknown("variable", key, [...variables]) : undefined;
}

/** Some tasks give their templates names of their own, so only what looks like a slip is doubted. */
function doubtAboutRoot(name: string): Finding | undefined {
  const meant = name === "variables" ? "vars" : nearestName(name, NAMES);
  if (!meant) return undefined;
  return { code: "flow.unknown-name", problem: `Templates have no name "${name}".`, fix: `Did you mean "${meant}"?` };
}

function doubtAboutOutput(taskId: string, field: string | undefined, tasks: Declared["tasks"]): Finding | undefined {
  const task = tasks.get(taskId) ?? aliasedBy(taskId, tasks);
  if (!task) return unknown("task", taskId, [...tasks.keys()]);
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

/** The control whose outputs are also read under this name. */
function aliasedBy(name: string, tasks: Declared["tasks"]): ReturnType<Declared["tasks"]["get"]> {
  const suffix = name.slice(name.lastIndexOf("_"));
  const task = tasks.get(name.slice(0, -suffix.length));
  return task?.definition?.kind === "control" && task.definition.outputSuffixes?.includes(suffix) ? task : undefined;
}

function unknown(noun: string, name: string, known: string[]): Finding {
  const hyphenated = known.find((other) => other.startsWith(`${name}-`));
  const advice = known.length > 0 ? suggestFrom(name, known) : `Declare it under "${noun}s".`;
  return {
    code: `flow.unknown-${noun}`,
    problem: `This reads the ${noun} "${name}", but the flow has none of that name.`,
    fix: hyphenated ? `A hyphen subtracts. Write ['${hyphenated}'] in place of .${hyphenated}.` : advice,
  };
}
