import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { settingFlags } from "../../src/app/setting-flags.ts";
import type { App } from "../../src/cli/app.ts";
import { createProgram } from "../../src/cli/program.ts";
import type { Group } from "./case.ts";
import { ROUTES } from "./requests.ts";

/** The files that choose among a page's tabs. */
const TABBED: Record<string, string> = {
  "/flows/:namespace/:flowId": "src/ui/pages/flows/flow-page.tsx",
  "/executions/:id": "src/ui/pages/execution/execution-page.tsx",
};

function commandNames({ commands }: Command): string[] {
  return commands.flatMap((command) => {
    const below = commandNames(command).map((name) => `${command.name()} ${name}`);
    return below.length > 0 ? below : [command.name()];
  });
}

async function foundIn(file: string | undefined, pattern: RegExp): Promise<string[]> {
  const found = Array.from((await readFile(file ?? "", "utf8")).matchAll(pattern), ([, text = ""]) => text);
  if (found.length === 0) throw new Error(`${file} no longer has anything like ${pattern}.`);
  return found;
}

async function pagePaths(): Promise<string[]> {
  const paths: string[] = [];
  for (const route of await foundIn("src/ui/shell/views.tsx", /<Route path="([^"]+)"/g)) {
    const path = route.replace("/:tab?", "");
    const tabs = path === route ? [] : await foundIn(TABBED[path], /tab === "(\w+)"/g);
    paths.push(path, ...tabs.map((tab) => `${path}/${tab}`));
  }
  return paths;
}

/** What the product has and no case covers. */
export async function uncovered(groups: Group[]): Promise<string[]> {
  const types = [...createCatalogue().keys()];
  // An operation's further routes are numbered, and lead to the same handler.
  const routes = [...ROUTES.keys()].filter((operationId) => !/\.\d+$/.test(operationId));
  const commands = commandNames(await createProgram({ version: "0", settings: settingFlags() } as App));

  const lacking = (all: string[], ...names: string[]): string[] => {
    const cases = groups.filter(({ name }) => names.includes(name)).flatMap(({ cases }) => cases);
    return all.filter((subject) => !cases.some((each) => each.subject === subject));
  };
  return [
    ...lacking(types, "tasks", "connectors", "triggers", "conditions"),
    ...lacking(routes, "routes"),
    ...lacking(commands, "commands").map((words) => `tripline ${words}`),
    ...lacking(await pagePaths(), "pages"),
  ];
}
