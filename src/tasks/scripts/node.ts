import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Data } from "../../model/value.ts";
import { deferred, placed } from "../../plugin/fields.ts";
import { defineTask, type TaskContext } from "../../plugin/task.ts";
import type { JobBuilder } from "./job-builder.ts";
import { recoverScripts } from "./recover.ts";
import { runScript } from "./run-script.ts";
import { commandsField, type ScriptConfig, scriptFields, scriptOutput } from "./script-fields.ts";

export const nodeCommands = defineTask({
  type: "scripts.node.Commands",
  summary: "Runs shell commands with Node.js at hand.",
  config: scriptFields.extend({ commands: commandsField }),
  output: scriptOutput,
  examples: [
    {
      title: "Run a project that is kept beside the flow",
      config: { namespaceFiles: { enabled: true }, beforeCommands: ["npm ci"], commands: ["node report.js"] },
    },
  ],
  recover: recoverScripts,
  run: (context) => runNode(context, (job) => job.addCommands(context.config.commands)),
});

export const nodeScript = defineTask({
  type: "scripts.node.Script",
  summary: "Runs a JavaScript program in Node.js.",
  config: scriptFields.extend({ script: deferred(placed("javascript", z.string())).describe("The program's text.") }),
  output: scriptOutput,
  examples: [
    {
      title: "Read the event",
      config: { script: "const order = {{ trigger.body }};\nconsole.log(`${order.lines.length} lines`);\n" },
    },
  ],
  recover: recoverScripts,
  run: (context) =>
    runNode(context, async (job) => job.addProgram("node", ".js", await job.render(context.config.script))),
});

function runNode(context: TaskContext<ScriptConfig>, addMain: (job: JobBuilder) => Promise<void>): Promise<Data> {
  return runScript(context, {
    defaultImage: "node",
    async compose(job) {
      // npm installs into the nearest folder that has one of these.
      await mkdir(join(job.folder, "node_modules"), { recursive: true });
      await addMain(job);
    },
  });
}
