import type { Command } from "commander";
import type { App, Flags } from "../app.ts";
import { addExamples, addSettings } from "../options.ts";

export default function serve(command: Command, app: App): void {
  command
    .summary("run the service")
    .description(
      "Runs the service, and follows changes in the flows folder. Each flag is also TRIPLINE_<NAME> in the " +
        "environment. SIGTERM lets running tasks finish first; a second signal does not.",
    )
    .action((flags: Flags) => app.serve(flags));
  addSettings(command, app);
  addExamples(
    command,
    "serve --flows ./flows",
    "serve --host 0.0.0.0 --retention 90d --max-body-size 5MiB",
    "serve --database postgres://db/tripline --storage s3://files/tripline",
  );
}
