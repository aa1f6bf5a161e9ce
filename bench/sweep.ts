// Times every type, route, command and page at three sizes, each beside the least that the same bytes need:
// `npx tsx bench/sweep.ts [--group routes] [--store sqlite] [--size usual] [--only REGEXP] [--all]`.
// Each filter may be repeated. `--all` prints every figure, and `--list` only what has no case.
import { parseArgs } from "node:util";
import { type Group, labelOf, measure } from "./sweep/case.ts";
import { commands } from "./sweep/commands.ts";
import { connectorTasks } from "./sweep/connector-tasks.ts";
import { uncovered } from "./sweep/coverage.ts";
import { pages } from "./sweep/pages.ts";
import { printAll, printSummary, type Result } from "./sweep/report.ts";
import { routes } from "./sweep/routes.ts";
import { Scope } from "./sweep/scope.ts";
import { SIZES } from "./sweep/sizes.ts";
import { STORES, Stage } from "./sweep/stage.ts";
import { tasks } from "./sweep/tasks.ts";
import { conditions, triggers } from "./sweep/triggers.ts";

const GROUPS: Group[] = [pages, commands, routes, tasks, connectorTasks, triggers, conditions];

const several = { type: "string", multiple: true } as const;
const flag = { type: "boolean" } as const;
const { values: given } = parseArgs({
  options: { group: several, store: several, size: several, only: { type: "string" }, all: flag, list: flag },
});

function chosen<Item extends { name: string }>(all: Item[], names: string[] | undefined): Item[] {
  const unknown = names?.find((name) => !all.some((item) => item.name === name));
  if (unknown) throw new Error(`"${unknown}" is not one of ${all.map(({ name }) => name).join(", ")}.`);
  return all.filter(({ name }) => names?.includes(name) ?? true);
}

async function sweep(): Promise<Result[]> {
  const only = new RegExp(given.only ?? "");
  const groups = chosen(GROUPS, given.group);
  const stores = chosen(STORES, given.store);
  const results: Result[] = [];
  await using run = new Scope();
  for (const size of chosen(SIZES, given.size)) {
    for (const store of stores) {
      await using stage = await Stage.open(run, store, size);
      for (const group of groups) {
        const began = performance.now();
        for (const each of group.cases) {
          if (!only.test(labelOf(each)) || (each.storeless && store !== stores[0])) continue;
          const outcome = await measure(each, stage, group.rounds);
          results.push({ group: group.name, label: labelOf(each), store: store.name, size: size.name, ...outcome });
        }
        console.error(
          `${size.name}, ${store.name}, ${group.name}: ${Math.round((performance.now() - began) / 1000)} s`,
        );
      }
    }
  }
  return results;
}

const results = given.list ? [] : await sweep();
if (given.all) printAll(results);
if (results.length > 0) printSummary(results);

const missing = await uncovered(GROUPS);
const failures = results.filter((result) => "error" in result);
for (const { label, store, size, error } of failures) console.log(`Failed: ${label}, ${store}, ${size}: ${error}`);
console.log(missing.length > 0 ? `No case: ${missing.join(", ")}` : "Every type, route, command and page has a case.");
process.exit(missing.length + failures.length > 0 ? 1 : 0);
