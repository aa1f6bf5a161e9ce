import type { Command } from "commander";
import type { App, BackupOptions } from "../app.ts";
import { contentsOf } from "../backups.ts";
import { whenInterrupted } from "../interruption.ts";
import { addExamples, addSettings } from "../options.ts";
import { print, remark, show } from "../output.ts";

export default function backup(command: Command, app: App): void {
  command
    .summary("copy the store and its files into one file")
    .description(
      "Writes the store as it is at one moment, with the files of executions and the encryption key, while the " +
        "service runs. Give it the same --data, --database and --storage as the service.",
    )
    .argument("<file>", "a .tar.gz to write, or - for standard output")
    .option("--force", "replace the file if it exists")
    .option("--json", "print what was written as JSON")
    .action(async (file: string, options: BackupOptions & { json?: boolean }) => {
      if (file === "-" && process.stdout.isTTY) command.error("A terminal would garble the backup. Redirect it.");
      const interrupted = whenInterrupted();

      // The process ends at once if the reader of a pipe goes away, and that must not look like success.
      process.exitCode = 1;
      const report = await app.backup(file, options, interrupted).catch((error: unknown) => {
        if (!interrupted.aborted) throw error;
        return command.error("Interrupted. No backup was made.");
      });
      process.exitCode = 0;
      const summary = `Backed up ${contentsOf(report)} from ${report.store}`;
      if (file === "-") remark(`${summary}.`);
      else show(options, report, () => print(`${summary} to ${file}.`));
    });
  addSettings(command, app, ["data", "database", "storage"]);
  addExamples(command, "backup monday.tar.gz", "backup - | aws s3 cp - s3://backups/tripline.tar.gz");
}
