import type { Command } from "commander";
import { counted } from "../../model/words.ts";
import type { App, BackupOptions, RestoreReport } from "../app.ts";
import { contentsOf } from "../backups.ts";
import { addExamples, addSettings } from "../options.ts";
import { print, printTable, shortTime, show } from "../output.ts";

export default function restore(command: Command, app: App): void {
  command
    .summary("put a backup back, on SQLite or PostgreSQL")
    .description(
      "Checks a backup from end to end, then makes it the store that --data or --database names. No service may be " +
        "running there. Every trigger is left paused.",
    )
    .argument("<file>", "as `tripline backup` wrote it")
    .option("--force", "replace the data that is there")
    .option("--json", "print what was restored as JSON")
    .action(async (file: string, options: BackupOptions & { json?: boolean }) => {
      show(options, await app.restore(file, options), printReport);
    });
  addSettings(command, app, ["data", "database", "storage", "secretsDir", "plugin"]);
  addExamples(
    command,
    "restore monday.tar.gz",
    "restore monday.tar.gz --database postgres://db/tripline --storage s3://files/tripline",
  );
}

function printReport(report: RestoreReport): void {
  const { store, takenAt, unfinished, keyToSet, triggers } = report;
  print(`Restored ${contentsOf(report)} to ${store}, as of ${shortTime(takenAt)}.`);
  if (unfinished > 0) print(`${counted(unfinished, "unfinished execution")} will go on when the service starts.`);
  if (keyToSet) print(`Set TRIPLINE_ENCRYPTION_KEY on every node to what ${keyToSet} holds, then delete that file.`);
  if (triggers.length === 0) return;

  print("\nEvery trigger is paused. Start the service, then `tripline triggers resume --all` would fire:\n");
  printTable(triggers, {
    TRIGGER: ({ trigger }) => trigger,
    "WOULD FIRE": ({ wouldFire }) => wouldFire,
    "ALREADY PAUSED": ({ pausedBefore }) => pausedBefore,
  });
}
