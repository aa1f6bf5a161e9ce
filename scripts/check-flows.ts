// Validates folders of flows, and runs only those that a plan names. Nothing else is run, since a stranger's flow may
// call public hosts or delete things: read each before you add it to a plan.
//
//   npx tsx scripts/check-flows.ts FOLDER... [--plan FILE] [--cli dist/tripline.js]
import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { formatProblem } from "../src/cli/problems.ts";
import type { ValidatedFile } from "../src/flow/validate.ts";
import { FINAL_STATES } from "../src/model/states.ts";

const RUN_TIMEOUT_MS = 300_000;

const runSchema = z.strictObject({
  state: z.enum(FINAL_STATES),
  inputs: z.record(z.string(), z.string()).default({}),
  /** Flows that it calls and that its folder lacks. */
  subflows: z.array(z.looseObject({ id: z.string() })).default([]),
});

/** Both are by file name. */
const planSchema = z.strictObject({
  /** Flows that must not validate, with words that their error must hold. */
  refused: z.record(z.string(), z.string()).default({}),
  run: z.record(z.string(), runSchema).default({}),
});

const { values: flags, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { plan: { type: "string" }, cli: { type: "string", default: "dist/tripline.js" } },
});
const plan = planSchema.parse(flags.plan ? parse(readFileSync(flags.plan, "utf8"), { merge: true }) : {});

function tripline(...words: string[]): { answer: Record<string, unknown>; log: string } {
  const { stdout, stderr } = spawnSync(process.execPath, [flags.cli, ...words, "--json"], {
    encoding: "utf8",
    timeout: RUN_TIMEOUT_MS,
    maxBuffer: Infinity,
  });
  return { answer: stdout ? JSON.parse(stdout) : {}, log: stderr };
}

/** Undefined when the flow does what the plan says. */
function faultOf({ file, problems }: ValidatedFile): string | undefined {
  const errors = problems
    .filter(({ severity }) => severity === "error")
    .map(formatProblem)
    .join("\n");
  const refusal = plan.refused[basename(file)];
  if (refusal !== undefined)
    return errors.includes(refusal) ? undefined : `It should be refused with "${refusal}".\n${errors}`;
  if (errors) return errors;

  const run = plan.run[basename(file)];
  return run && faultOfRun(file, run);
}

/** It runs in a folder of its own, so that it cannot call a flow beside it that the plan does not name. */
function faultOfRun(file: string, run: z.output<typeof runSchema>): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), "tripline-check-"));
  try {
    const copy = join(folder, basename(file));
    copyFileSync(file, copy);
    const namespaceFiles = join(dirname(file), "_files");
    if (existsSync(namespaceFiles)) cpSync(namespaceFiles, join(folder, "_files"), { recursive: true });
    for (const subflow of run.subflows) writeFileSync(join(folder, `${subflow.id}.yaml`), stringify(subflow));

    const inputs = Object.entries(run.inputs).flatMap(([id, value]) => ["--input", `${id}=${value}`]);
    const { answer, log } = tripline("run", copy, "--task-runner", "process", ...inputs);
    const state = (answer.state as { current: string } | undefined)?.current;
    return state === run.state ? undefined : `It should end ${run.state}, but ended ${state}.\n${log}`;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const validation = tripline("validate", ...folders);
const files = validation.answer.files as ValidatedFile[] | undefined;
if (!files) throw new Error(`The flows could not be validated. ${validation.log}`);

const names = files.map(({ file }) => basename(file));
const faults = [...Object.keys(plan.refused), ...Object.keys(plan.run)]
  .filter((name) => !names.includes(name))
  .map((name) => `${name}\nThe plan names it, but there is no such file.`);
for (const file of files) {
  const fault = faultOf(file);
  if (fault) faults.push(`${file.file}\n${fault}`);
}

for (const fault of faults) console.error(`${fault}\n`);
console.log(
  `${files.length} flows checked, ${Object.keys(plan.run).length} of them to be run, ${faults.length} at fault.`,
);
if (faults.length > 0) process.exitCode = 1;
