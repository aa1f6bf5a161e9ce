import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Data } from "../../model/value.ts";
import { deferred, placed } from "../../plugin/fields.ts";
import { defineTask, type TaskContext } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { OWN_PREFIX } from "./folder/collect.ts";
import { createLayout } from "./folder/layout.ts";
import type { JobBuilder } from "./job-builder.ts";
import { digest, packagesLine } from "./python/packages.ts";
import { flowVenv } from "./python/venv.ts";
import { recoverScripts } from "./recover.ts";
import { runScript } from "./run-script.ts";
import { commandsField, scriptFields, scriptOutput } from "./script-fields.ts";

const DEFAULT_VERSION = "3.13";
const JSON_WORD = /\b(true|false|null)\b/;
/** Matches up to the end of the last `__future__` import, which only a docstring may come before, or else nothing. */
const FUTURE_IMPORTS = /^(?:[\s\S]*^from __future__ import .*\n)?/m;

const pythonFields = scriptFields.extend({
  dependencies: z.array(z.string()).optional().describe("Packages to install first, as pip names them."),
  dependencyCacheEnabled: z.boolean().default(true).describe("Keeps the installed packages for later runs."),
  pythonVersion: z
    .string()
    .regex(/^3\.\d+(\.\d+)?$/, 'Write the version in quotes, like "3.12".')
    .optional()
    .describe("Picks `python3.x` on this machine, or the default image's tag. Nothing is installed for it."),
});

type PythonContext = TaskContext<z.output<typeof pythonFields>>;

export const pythonCommands = defineTask({
  type: "scripts.python.Commands",
  summary: "Runs shell commands with Python and its dependencies at hand.",
  config: pythonFields.extend({ commands: commandsField }),
  output: scriptOutput,
  examples: [
    {
      title: "Run a script that is kept beside the flow",
      config: {
        namespaceFiles: { enabled: true },
        dependencies: ["pandas"],
        commands: ["python load.py {{ trigger.object.uri }}"],
      },
    },
  ],
  recover: recoverScripts,
  run: (context) => runPython(context, (job) => job.addCommands(context.config.commands)),
});

export const pythonScript = defineTask({
  type: "scripts.python.Script",
  summary: "Runs a Python script.",
  config: pythonFields.extend({ script: deferred(placed("python", z.string())).describe("The script's text.") }),
  output: scriptOutput,
  examples: [
    {
      title: "Give a later task a value",
      config: {
        dependencies: ["kestra"],
        script: 'from kestra import Kestra\n\nKestra.outputs({"total": sum({{ trigger.body.amounts }})})\n',
      },
    },
  ],
  recover: recoverScripts,
  run: (context) =>
    runPython(context, async (job) => {
      await job.addProgram("python3", ".py", withJsonWords(await job.render(context.config.script)));
    }),
});

function runPython(context: PythonContext, addMain: (job: JobBuilder) => Promise<void>): Promise<Data> {
  return runScript(context, {
    defaultImage: `python:${context.config.pythonVersion ?? DEFAULT_VERSION}-slim`,
    async compose(job) {
      job.addDefaults({ PYTHONUNBUFFERED: "1", PIP_ROOT_USER_ACTION: "ignore", PIP_DISABLE_PIP_VERSION_CHECK: "1" });
      if (!job.image) await addLocalPython(context, job);
      await addDependencies(context, job);
      await addMain(job);
    },
  });
}

async function addLocalPython(context: PythonContext, job: JobBuilder): Promise<void> {
  const python = `python${context.config.pythonVersion?.split(".", 2).join(".") ?? "3"}`;
  const venv = await flowVenv(context, python);
  if (!venv) {
    throw new TaskError("script.no-python", {
      problem: `${python} is not on this machine's PATH.`,
      fix: "Install it, or give the task a containerImage.",
    });
  }
  job.addDefaults(venv);
}

async function addDependencies({ config, host }: PythonContext, job: JobBuilder): Promise<void> {
  const packages = config.dependencies?.toSorted() ?? [];
  if (packages.length === 0) return;
  const cache = config.dependencyCacheEnabled
    ? join(host.shared(createLayout).packages, digest([job.image ?? "", ...packages]))
    : join(job.folder, `${OWN_PREFIX}${job.id}-packages`);
  await mkdir(cache, { recursive: true });
  job.mounts.push(cache);
  job.addLine(packagesLine(cache, packages));
}

/** Makes rendered JSON valid Python. A script with no use for that keeps its line numbers. */
function withJsonWords(source: string): string {
  return JSON_WORD.test(source) ? source.replace(FUTURE_IMPORTS, "$&true, false, null = True, False, None\n") : source;
}
