import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { describe, expect, it } from "vitest";
import { webhook } from "../operations/support.ts";
import { startServed } from "../support/http.ts";
import { newProgram } from "../support/program.ts";

const everyCommand = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...everyCommand(each)]);

function examplesOf(command: Command): string[] {
  const help: string[] = [];
  command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
  return Array.from(help.join("").matchAll(/^ {2}tripline (.*?)$/gm), ([, line]) => line as string);
}

describe("help", () => {
  it("gives each command examples that the command line accepts", async () => {
    for (const command of everyCommand(await newProgram())) expect(examplesOf(command), command.name()).not.toEqual([]);

    for (const line of (await newProgram()).commands.flatMap(examplesOf)) {
      const program = await newProgram();
      for (const command of everyCommand(program)) command.action(() => {});
      const words = Array.from(
        line.matchAll(/'([^']*)'|"([^"]*)"|\S+/g),
        ([word, single, double]) => single ?? double ?? word,
      );
      const shellsPart = words.findIndex((word) => /^[#<>|]$/.test(word));
      await expect(
        program.parseAsync(shellsPart < 0 ? words : words.slice(0, shellsPart), { from: "user" }),
        line,
      ).resolves.toBe(program);
    }
  });
});

describe("the manual", () => {
  it("lists every command", async () => {
    const page = readFileSync("docs/cli.md", "utf8");

    for (const command of (await newProgram()).commands)
      expect(page).toMatch(new RegExp(`^\\|.*\`${command.name()}[ \`]`, "m"));
  });

  it("lists exactly the metrics that there are", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook()] });
    const named = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, name]) => name).sort();

    expect(named(readFileSync("docs/metrics.md", "utf8"), /^\| `(tripline_\w+)`/gm)).toEqual(
      named(await served.api.ok("GET //metrics"), /^# TYPE (tripline_\w+)/gm),
    );
  });
});
