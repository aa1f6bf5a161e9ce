import type { Command } from "commander";
import { TriplineError } from "../../model/problem.ts";
import { replayEvent } from "../../operations/events.ts";
import { replayExecution } from "../../operations/executions/actions.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { FOLLOW_OPTION, showStarted } from "../executions.ts";
import { addExamples } from "../options.ts";

export default function replay(command: Command): void {
  remote(command)
    .summary("run an event or an execution again")
    .description(
      "Starts a new execution from a stored event, or with an execution's event or inputs, on the flow's current " +
        "revision. Prints its id.",
    )
    .argument("<id>", "an event or an execution")
    .option(...FOLLOW_OPTION)
    .action(async (id: string, options: RemoteOptions & { follow?: boolean }) => {
      const client = await connect(options);
      const started = await client.call(replayEvent, { id }).catch((error: unknown) => {
        if (error instanceof TriplineError && error.code === "event.not-found")
          return client.call(replayExecution, { id });
        throw error;
      });
      await showStarted(client, started, options);
    });
  addExamples(command, "replay 0mfk3x9q20000a1b2c3d4 --follow");
}
