import type { Command } from "commander";
import { counted } from "../../model/words.ts";
import { type Validation, validate } from "../../operations/authoring/validate.ts";
import type { App, Flags } from "../app.ts";
import { addExamples, addSettings } from "../options.ts";
import { print, show } from "../output.ts";
import { formatProblem } from "../problems.ts";

export default function validateCommand(command: Command, app: App): void {
  command
    .summary("check flow files")
    .description(
      "Checks flow files, alone and against each other, and lists every problem. It needs no service and no secrets. Exits 1 if any problem is an error.",
    )
    .argument("<path...>", "files, or folders to search at any depth")
    .option("--json", "print JSON, for programs")
    .action(async (paths: string[], flags: Flags & { json?: boolean }) => {
      await using offline = await app.offline(flags);
      const validation = await validate(paths, offline);
      show(flags, validation, printValidation);
      if (!validation.valid) process.exitCode = 1;
    });
  addSettings(command, app, ["plugin", "maxFlowSize"]);
  addExamples(command, "validate flows/", "validate orders.yaml --plugin ./billing.mjs --json");
}

function printValidation({ files, errors, warnings }: Validation): void {
  const count = (number: number, noun: string): string => (number === 0 ? `no ${noun}s` : counted(number, noun));
  const problems = files.flatMap((file) => file.problems).map(formatProblem);
  const summary = `Checked ${count(files.length, "file")}: ${count(errors, "error")}, ${count(warnings, "warning")}.`;
  print([...problems, summary].join("\n\n"));
}
