import type { Command } from "commander";
import { addFlowFile, runToEnd } from "../../operations/run-file.ts";
import type { AloneOptions, App, Flags } from "../app.ts";
import { formatLogLine, showEnded } from "../executions.ts";
import { INPUT_OPTION, readInputs } from "../inputs.ts";
import { whenInterrupted } from "../interruption.ts";
import { addExamples, addSettings, pairs } from "../options.ts";
import { print, remark } from "../output.ts";
import { formatProblem } from "../problems.ts";
import { readEventFile } from "../text-files.ts";

interface RunOptions extends Flags {
  input?: [string, string][];
  event?: string;
  trigger?: string;
  json?: boolean;
}

export default function run(command: Command, app: App): void {
  command
    .summary("run one flow file, with no service")
    .description(
      "Runs a flow once and prints its log as it comes. Nothing is kept. The flows beside the file can be its " +
        "subflows. Exits 0 on SUCCESS or WARNING.",
    )
    .argument("<file>", "the flow")
    .option(...INPUT_OPTION, pairs)
    .option("--event <file>", "JSON that templates see as `trigger`")
    .option("--trigger <id>", "the trigger whose inputs and labels apply to --event; by default the only one")
    .option("--json", "print the execution as JSON; the log then goes to standard error")
    .action((file: string, options: RunOptions) => runFile(app, file, options));
  addSettings(command, app, ["taskRunner", "secretsDir", "passEnv", "plugin"]);
  addExamples(
    command,
    "run flows/hello.yaml --input name=Ada",
    "run flows/orders.yaml --event order.json --json",
    "run flows/load.yaml --input data=orders.csv --task-runner process",
  );
}

async function runFile(app: App, file: string, options: RunOptions): Promise<void> {
  const event = options.event === undefined ? undefined : await readEventFile(options.event);
  let mainFlow: string | undefined;
  const onLog: AloneOptions["onLog"] = ({ time, level, taskId, message }, { flow }) => {
    const source = [flow.key !== mainFlow && flow.key, taskId].filter(Boolean).join(" ");
    (options.json ? remark : print)(formatLogLine(new Date(time).toISOString(), level, source, message));
  };
  const interrupted = whenInterrupted();

  await app.alone(options, { onLog }, async (service) => {
    const { flow, problems } = await addFlowFile(service, file);
    mainFlow = flow.key;
    for (const warning of problems) remark(formatProblem(warning));
    const inputs = await readInputs(flow.inputs, options.input);
    const run = { inputs, event, triggerId: options.trigger, signal: interrupted };
    showEnded(await runToEnd(service, flow, run), options);
  });
}
