import type { Command } from "commander";
import { listChanges } from "../../operations/people/audit.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addListOptions, type ListOptions, listHistory } from "../history.ts";
import { addExamples } from "../options.ts";
import { shortTime } from "../output.ts";

export default function audit(command: Command): void {
  addListOptions(remote(command))
    .summary("list who changed what")
    .description(listChanges.summary)
    .action(async (options: RemoteOptions & ListOptions) => {
      const client = await connect(options);
      await listHistory(
        {
          ask: (page) => client.call(listChanges, page),
          columns: {
            WHEN: ({ date }) => shortTime(date),
            WHO: ({ caller }) => caller,
            DID: ({ operation, confirmed }) => (confirmed ? operation : `${operation} (not confirmed)`),
            TO: ({ subject }) => subject,
          },
          statusOf: ({ confirmed }) => String(confirmed),
          whenEmpty: "No changes.",
        },
        options,
      );
    });
  addExamples(command, "audit --limit 100");
}
