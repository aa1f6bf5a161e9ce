import type { Command } from "commander";
import { writeStarter } from "../../operations/authoring/starter.ts";
import { addExamples } from "../options.ts";
import { print } from "../output.ts";

export default function init(command: Command): void {
  command
    .summary("write starter flows")
    .description(
      "Writes flows that need no credentials and no other server, and makes the folder that one of them watches. It overwrites nothing.",
    )
    .argument("[folder]", "where the flows go", "flows")
    .action(async (folder: string) => {
      const { written, kept, inbox } = await writeStarter(folder);
      for (const file of written) print(`Wrote ${file}`);
      for (const file of kept) print(`Kept ${file}, which was already there`);
      const word = /^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
      print(`\nNext, from this directory:\n  tripline serve --flows ${word}\n  echo hello > ${inbox}/first.txt`);
    });
  addExamples(command, "init", "init ./pipelines");
}
