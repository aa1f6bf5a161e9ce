import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { loadFlow } from "../../src/flow/load.ts";
import { describeProblem } from "../../src/model/problem.ts";
import { newProgram } from "../support/program.ts";
import { flowAround } from "./fragments.ts";
import { blocksOf, PAGES, proseOf } from "./pages.ts";

const catalogue = createCatalogue();
const program = await newProgram();

const isWhole = (text: string) => ["id", "namespace", "tasks"].every((key) => `\n${text}`.includes(`\n${key}:`));

function flowsOf(page: string) {
  return blocksOf(page).filter(({ language, text }) => language === "yaml" && isWhole(text));
}

function fragmentsOf(page: string) {
  // The reference's examples are loaded with their types, and the page of metrics shows Prometheus's YAML.
  if (/reference|metrics/.test(page)) return [];
  return blocksOf(page).filter(({ language, text }) => language === "yaml" && !isWhole(text));
}

/** What follows each `tripline` in a shell block or in code, up to where the shell takes over. */
function commandsOf(page: string) {
  const blocks = blocksOf(page).filter(({ language }) => ["sh", "bash", "console"].includes(language));
  const spans = Array.from(proseOf(page).matchAll(/`([^`]+)`/g), ([, code = ""]) => code.replaceAll("\n", " "));
  const code = [...blocks.map(({ text }) => text.replaceAll("\\\n", "")), ...spans].join("\n");
  const unquoted = code.replace(/"[^"\n]*"|'[^'\n]*'/g, "TEXT");
  return Array.from(unquoted.matchAll(/(?:^|\$ |\| |npx )tripline +(.*?)(?= [|#<>&]|$)/gm), ([, line = ""]) => line);
}

function unknownWords(line: string) {
  const words = line.split(/[\s[\]]+/).filter(Boolean);
  let command = program;
  for (const word of words) {
    if (command.commands.length === 0 || !/^[a-z]+$/.test(word)) break;
    const named = command.commands.find((each) => each.name() === word);
    if (!named) return [word];
    command = named;
  }
  // A command's default subcommand takes its flags.
  const takers = [command, ...command.commands];
  const flags = takers.flatMap((each) => each.createHelp().visibleOptions(each)).map(({ long }) => long);
  const isPlaceholder = command === program && words[0] === "COMMAND";
  return words.filter((word) => word.startsWith("--") && !isPlaceholder && !flags.includes(word.split("=")[0]));
}

function anchorsOf(page: string) {
  const headings = Array.from(proseOf(page).matchAll(/^#+ (.*)$/gm), ([, heading = ""]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-"));
}

function isBroken(link: string, page: string) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

describe.each(PAGES)("%s", (page) => {
  it("shows only flows that load without a problem", () => {
    const problems = flowsOf(page).flatMap(({ text }) => loadFlow(text, { catalogue }).problems);

    expect(problems.map(describeProblem)).toEqual([]);
  });

  it("shows only parts of flows that load", () => {
    const problems = fragmentsOf(page).flatMap(({ text }) => loadFlow(flowAround(text, page), { catalogue }).problems);

    expect(problems.filter(({ severity }) => severity === "error").map(describeProblem)).toEqual([]);
  });

  it("shows only commands and flags that exist", () => {
    expect(commandsOf(page).filter((line) => unknownWords(line).length > 0)).toEqual([]);
  });

  it("links only to files and headings that exist", () => {
    const prose = proseOf(page).replace(/`[^`]*`/g, "code");
    const links = Array.from(prose.matchAll(/\]\((?!\w+:)([^)\s]+)\)/g), ([, link = ""]) => link);

    expect(links.filter((link) => isBroken(link, page))).toEqual([]);
  });
});

it("would notice a wrong command, flag, key or link", () => {
  expect(["triggers halt", "import adf x --in y", "serve --port 1"].map(unknownWords)).toEqual([
    ["halt"],
    ["--in"],
    [],
  ]);
  expect(["cli.md#nowhere", "absent.md", "cli.md#settings"].map((link) => isBroken(link, "docs/x.md"))).toEqual([
    true,
    true,
    false,
  ]);
  expect(fragmentsOf("docs/flow-control.md").length).toBeGreaterThan(0);
  expect(loadFlow(flowAround("dedup: { key: a }", "docs/x.md"), { catalogue }).flow).toBeUndefined();
  expect([flowsOf("docs/tutorial.md").length, commandsOf("docs/tutorial.md").length]).not.toContain(0);
});
