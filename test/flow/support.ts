import { stringify } from "yaml";
import { z } from "zod";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { loadFlow } from "../../src/flow/load.ts";
import type { Scope } from "../../src/model/template.ts";
import { defineTask } from "../../src/plugin/task.ts";

export const builtIn = createCatalogue();

export function scopeOf(names = {}, functions = {}): Scope {
  return { get: (name) => names[name], functions: { now: () => 0, secret: (name) => `secret-${name}`, ...functions } };
}

/** A catalogue with one more task, `test.Probe`, that has these keys. */
export function withProbe(shape, more = {}) {
  const config = shape instanceof z.ZodObject ? shape : z.strictObject(shape);
  return createCatalogue([
    defineTask({ type: "test.Probe", summary: "", config, examples: [], run: () => undefined, ...more }),
  ]);
}

export const LOG_TASK = "tasks: [{ id: log, type: core.log.Log, message: hello }]";

/** `body` follows the id and the namespace, so its first line is line 3. */
export function load(body: string, catalogue = builtIn) {
  return loadFlow(`id: sample\nnamespace: test\n${body}\n`, { catalogue, file: "sample.yaml" });
}

export function loadValid(body: string, catalogue = builtIn) {
  const { flow, problems } = load(body, catalogue);
  if (!flow) throw new Error(JSON.stringify(problems, null, 2));
  return flow;
}

/** One line for each problem: where, its code, and its words. */
export function problemsOf(body: string, catalogue = builtIn) {
  return load(body, catalogue).problems.map(
    ({ at, code, problem, fix }) => `${at.line}:${at.column} ${code} ${problem} ${fix}`,
  );
}

/** A flow whose one task is the probe, with these lines as its keys. The first of them is line 6. */
export function probeFlow(keys: string) {
  return `tasks:\n  - id: probe\n    type: test.Probe\n${keys.replace(/^/gm, "    ")}`;
}

/** A whole flow around one task, trigger or condition of this type. */
export function exampleFlow({ kind, type }, config) {
  const own = { ...(kind === "condition" ? {} : { id: "example" }), type, ...config };
  const conditional = { id: "hook", type: "core.trigger.Webhook", key: "k", conditions: [own] };
  const tasks = [{ id: "only", type: "core.log.Log", message: "m" }];
  const parts = { trigger: { tasks, triggers: [own] }, condition: { tasks, triggers: [conditional] } }[kind] ?? {
    tasks: [own],
  };
  return stringify({ id: "sample", namespace: "test", ...parts });
}
