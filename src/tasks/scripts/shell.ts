import type { ShellText } from "../../model/template.ts";
import type { Data } from "../../model/value.ts";
import { type Deferred, deferred, shellText } from "../../plugin/fields.ts";
import { defineTask, type TaskContext } from "../../plugin/task.ts";
import { flowVenv } from "./python/venv.ts";
import { recoverScripts } from "./recover.ts";
import { runScript } from "./run-script.ts";
import { commandsField, type ScriptConfig, scriptFields, scriptOutput } from "./script-fields.ts";

const NAMES_PYTHON = /\b(python|pip)[\d.]*\b/;

export const shellCommands = defineTask({
  type: "scripts.shell.Commands",
  summary: "Runs a list of shell commands.",
  config: scriptFields.extend({ commands: commandsField }),
  output: scriptOutput,
  examples: [
    {
      title: "Compress the file that started the flow",
      config: { commands: ["gzip --stdout {{ trigger.object.uri }} > orders.csv.gz"], outputFiles: ["*.gz"] },
    },
  ],
  recover: recoverScripts,
  run: (context) => runShell(context, context.config.commands),
});

export const shellScript = defineTask({
  type: "scripts.shell.Script",
  summary: "Runs a shell script.",
  config: scriptFields.extend({ script: deferred(shellText()).describe("The script's text.") }),
  output: scriptOutput,
  examples: [
    {
      title: "Give a later task a value",
      config: { script: 'rows=$(wc -l < {{ trigger.object.uri }})\necho "{\\"rows\\":$rows}" > "$TRIPLINE_OUTPUTS"\n' },
    },
  ],
  recover: recoverScripts,
  run: (context) => runShell(context, context.config.script),
});

function runShell(context: TaskContext<ScriptConfig>, main: Deferred<ShellText>): Promise<Data> {
  const { config, info } = context;
  return runScript(context, {
    defaultImage: "ubuntu",
    async compose(job) {
      await job.addCommands(main);
      const mayUsePython =
        NAMES_PYTHON.test(job.source) || config.inputFiles || config.namespaceFiles || info.sharedFolder;
      if (mayUsePython && !job.image) job.addDefaults(await flowVenv(context, "python3"));
    },
  });
}
