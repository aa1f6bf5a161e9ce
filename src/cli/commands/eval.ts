import type { Command } from "commander";
import { evaluate } from "../../operations/authoring/evaluate.ts";
import type { App, Flags } from "../app.ts";
import { addExamples, addSettings } from "../options.ts";
import { print } from "../output.ts";

export default function evalCommand(command: Command, app: App): void {
  command
    .summary("render a template")
    .description("Renders a template and prints the text, with secrets masked. Exits 1 on an error.")
    .argument("<template>", "text with {{ expressions }}")
    .option("--context <json>", "an object of the names that the template can read", "{}")
    .action(async (template: string, flags: Flags & { context: string }) => {
      await using offline = await app.offline(flags);
      print(await evaluate(template, flags.context, offline));
    });
  addSettings(command, app, ["secretsDir"]);
  addExamples(
    command,
    `eval "{{ now() | dateAdd(-1, 'DAYS') | date('yyyy-MM-dd') }}"`,
    `eval '{{ trigger.body.items | length }}' --context '{"trigger": {"body": {"items": [1, 2]}}}'`,
  );
}
