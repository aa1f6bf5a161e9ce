import type { Command } from "commander";
import { OUTCOMES, type Outcome } from "../../model/event.ts";
import { toJson } from "../../model/json.ts";
import { type EventView, getEvent, replayEvent, searchEvents } from "../../operations/events.ts";
import { triggerPath } from "../../operations/fields.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { FOLLOW_OPTION, showStarted } from "../executions.ts";
import {
  addHistoryFilter,
  addListOptions,
  type HistoryOptions,
  historyFilterOf,
  type ListOptions,
  listHistory,
  someOf,
} from "../history.ts";
import { addExamples } from "../options.ts";
import { type Cell, printFields, shortTime, show } from "../output.ts";

const COLUMNS: Record<string, (event: EventView) => Cell> = {
  ID: ({ id }) => id,
  TRIGGER: triggerPath,
  RECEIVED: ({ receivedAt }) => shortTime(receivedAt),
  OUTCOME: ({ outcome }) => outcome,
  EXECUTION: ({ executionId }) => executionId,
  SUBJECT: ({ subject }) => subject,
  REASON: ({ reason }) => reason,
};

export default function events(command: Command): void {
  command.summary("list events with what became of each");

  addListOptions(addHistoryFilter(remote(command.command("list", { isDefault: true }))))
    .description(searchEvents.summary)
    .option("--outcome <outcomes>", "such as FILTERED,INVALID", someOf(OUTCOMES))
    .action(list);

  remote(command.command("get"))
    .description(getEvent.summary)
    .argument("<id>")
    .action(async (id: string, options: RemoteOptions) => {
      show(options, await (await connect(options)).call(getEvent, { id }), (event) => {
        const fields = Object.entries(COLUMNS).map(([heading, cellOf]) => [heading, cellOf(event)]);
        printFields({ ...Object.fromEntries(fields), VARIABLES: toJson(event.variables) });
      });
    });

  remote(command.command("replay"))
    .description(replayEvent.summary)
    .argument("<id>")
    .option(...FOLLOW_OPTION)
    .action(async (id: string, options: RemoteOptions & { follow?: boolean }) => {
      const client = await connect(options);
      await showStarted(client, await client.call(replayEvent, { id }), options);
    });

  addExamples(
    command,
    "events --outcome FILTERED,INVALID --since 1d",
    "events --search order-1042",
    "events --flow shop/orders --follow",
  );
}

async function list(options: HistoryOptions & ListOptions & { outcome?: Outcome[] }): Promise<void> {
  const client = await connect(options);
  await listHistory(
    {
      ask: (page) => client.call(searchEvents, { ...historyFilterOf(options), outcome: options.outcome, ...page }),
      columns: COLUMNS,
      statusOf: ({ outcome }) => outcome,
      whenEmpty: "No events. `tripline triggers` shows whether each trigger is at work.",
    },
    options,
  );
}
