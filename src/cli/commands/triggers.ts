import type { Command } from "commander";
import { getExecution } from "../../operations/executions/read.ts";
import { triggerPath } from "../../operations/fields.ts";
import { wholeList } from "../../operations/lists.ts";
import { pauseTrigger, resumeTrigger } from "../../operations/triggers/pause.ts";
import { getTrigger, listTriggers } from "../../operations/triggers/read.ts";
import { HEALTHS } from "../../operations/triggers/status.ts";
import { testTrigger } from "../../operations/triggers/test.ts";
import type { TriggerView } from "../../operations/triggers/view.ts";
import { type Client, connect, type RemoteOptions, remote } from "../client.ts";
import { FOLLOW_OPTION, showStarted } from "../executions.ts";
import { addFlowFilter, type FlowFilterOptions, flowFilterOf, someOf } from "../history.ts";
import { addExamples, triggerName } from "../options.ts";
import { print, printFields, shortTime, show } from "../output.ts";
import { readEventFile } from "../text-files.ts";
import { printTriggers } from "../triggers.ts";

type TriggerName = ReturnType<typeof triggerName>;

interface ManyOptions extends FlowFilterOptions {
  all?: boolean;
}

export default function triggers(command: Command): void {
  command.summary("show, pause, resume and test triggers");

  addFlowFilter(remote(command.command("list", { isDefault: true })))
    .description(listTriggers.summary)
    .option("--health <healths>", "such as FAILING", someOf(HEALTHS))
    .action(async (options: FlowFilterOptions & { health?: TriggerView["health"][] }) => {
      const filter = { ...flowFilterOf(options), health: options.health };
      show(options, await (await connect(options)).callForAll(listTriggers, filter), ({ results }) =>
        printTriggers(results),
      );
    });

  remote(command.command("get"))
    .description("Shows one trigger, with its webhook URL.")
    .argument("<trigger>", "namespace/flow/trigger", triggerName)
    .action(async (name: TriggerName, options: RemoteOptions) => {
      show(options, await (await connect(options)).call(getTrigger, name), printTrigger);
    });

  for (const [verb, operation] of Object.entries({ pause: pauseTrigger, resume: resumeTrigger })) {
    addFlowFilter(remote(command.command(verb)))
      .description(`${operation.summary} Takes one trigger, or a filter.`)
      .argument("[trigger]", "namespace/flow/trigger", triggerName)
      .option("--all", "every trigger")
      .action(async (name: TriggerName | undefined, options: ManyOptions, subcommand: Command) => {
        if (!name && !options.all && !options.flow && !options.namespace)
          subcommand.error("Name a trigger, or give a filter or --all.");
        const client = await connect(options);
        if (name) return show(options, await client.call(operation, name), (view) => printTriggers([view]));
        const results: TriggerView[] = [];
        for (const each of await changeable(client, options, verb === "resume"))
          results.push(await client.call(operation, each));
        show(options, wholeList(results), () => printTriggers(results));
      });
  }

  remote(command.command("test"))
    .description(testTrigger.summary)
    .argument("<trigger>", "namespace/flow/trigger", triggerName)
    .option("--event <file>", "JSON that templates see as `trigger`")
    .option(...FOLLOW_OPTION)
    .action(test);

  addExamples(
    command,
    "triggers --health FAILING",
    "triggers pause shop/orders/arrived",
    "triggers resume --all",
    "triggers test shop/orders/hook --event order.json --follow",
  );
}

async function changeable(client: Client, options: ManyOptions, paused: boolean): Promise<TriggerName[]> {
  const { results } = await client.callForAll(listTriggers, flowFilterOf(options));
  return results
    .filter(({ health, disabledInSource }) => !disabledInSource && (health === "PAUSED") === paused)
    .map(({ namespace, flowId, triggerId }) => ({ namespace, flowId, triggerId }));
}

async function test(name: TriggerName, options: RemoteOptions & { event?: string; follow?: boolean }): Promise<void> {
  const client = await connect(options);
  const variables = options.event === undefined ? {} : await readEventFile(options.event);
  const result = await client.call(testTrigger, { ...name, variables });
  const { executionId: id } = result;
  if (id && options.follow) return showStarted(client, await client.call(getExecution, { id }), options);
  show(options, result, ({ outcome, reason }) => print(id ?? `${outcome}: ${reason}`));
  if (!id) process.exitCode = 1;
}

function printTrigger(view: TriggerView): void {
  printFields({
    Trigger: triggerPath(view),
    Type: view.type,
    Health: view.health,
    Because: view.pausedBecause,
    Warning: view.warning,
    URL: view.webhookUrl,
    Next: shortTime(view.next),
    Lag: view.lag,
    "Last event": shortTime(view.lastEventAt),
    "Last success": shortTime(view.lastSuccess),
    "Last error": view.lastError && `${shortTime(view.lastErrorAt)} ${view.lastError}`,
  });
}
