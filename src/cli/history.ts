// What the lists of executions and events have in common.
import { setTimeout as pause } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import { timeOfId } from "../model/ids.ts";
import type { RemoteOptions } from "./client.ts";
import { wholeNumber } from "./options.ts";
import { type Cell, printJson, printRow, printTable, remark, shortTime } from "./output.ts";
import { POLL_MS, patiently } from "./patience.ts";

export interface FlowFilterOptions extends RemoteOptions {
  namespace?: string;
  flow?: string;
}

export interface HistoryOptions extends FlowFilterOptions {
  trigger?: string;
  search?: string;
  since?: string;
  until?: string;
}

export interface ListOptions {
  json?: boolean;
  limit: number;
  before?: string;
  follow?: boolean;
}

const AGO_UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** `2h` means that long ago. Anything else is left for the service to read. */
function time(text: string): string {
  // A capital M may be meant as months.
  const [, amount, unit = ""] = /^(\d{1,4}) ?([smhdwSHDW])$/.exec(text) ?? [];
  return amount ? new Date(Date.now() - Number(amount) * (AGO_UNITS[unit.toLowerCase()] ?? 0)).toISOString() : text;
}

/** For an option that takes some of these words, in any letter case: with commas, or repeated. */
export function someOf<Word extends string>(words: readonly Word[]): (text: string, earlier?: Word[]) => Word[] {
  return (text, earlier = []) => {
    const given = text.split(",").map((word) => word.trim().toUpperCase() as Word);
    if (given.some((word) => !words.includes(word))) throw new InvalidArgumentError(`Choose from ${words.join(", ")}.`);
    return [...earlier, ...given];
  };
}

export function addFlowFilter(command: Command): Command {
  return command
    .option("--namespace <name>", "this namespace and those below it")
    .option("--flow <name>", "namespace/flow, or a flow's id");
}

export function flowFilterOf({ namespace, flow }: FlowFilterOptions): { namespace?: string; flowId?: string } {
  const slash = flow?.indexOf("/") ?? -1;
  return { namespace: slash < 0 ? namespace : flow?.slice(0, slash), flowId: flow?.slice(slash + 1) };
}

export function addHistoryFilter(command: Command): Command {
  return addFlowFilter(command)
    .option("--trigger <id>", "from a trigger with this id")
    .option("-q, --search <text>", "in ids, labels, inputs, outputs or the event; the last 7 days without --since")
    .option("--since <time>", "a date or time (UTC without an offset), or how long ago, such as 2h", time)
    .option("--until <time>", "likewise", time);
}

export function historyFilterOf(options: HistoryOptions): Record<string, string | undefined> {
  const { trigger, search, since, until } = options;
  return { ...flowFilterOf(options), triggerId: trigger, q: search, startDate: since, endDate: until };
}

export function addListOptions(command: Command): Command {
  return command
    .option("-n, --limit <number>", "how many to list", wholeNumber, 25)
    .option("--before <id>", "only those older than this one")
    .option("-f, --follow", "go on printing new ones and changes; with --json, one to a line");
}

interface Page<Row> {
  results: Row[];
  total: number;
  totalCapped: boolean;
  since?: string;
}

export interface History<Row> {
  ask(page: { size: number; before?: string }): Promise<Page<Row>>;
  columns: Record<string, (row: Row) => Cell>;
  /** A follower prints a row again when this changes. */
  statusOf(row: Row): string;
  whenEmpty: string;
}

export async function listHistory<Row extends { id: string }>(
  history: History<Row>,
  options: ListOptions,
): Promise<void> {
  const page = await history.ask({ size: options.limit, before: options.before });
  if (options.follow) return followHistory(history, page.results, options);
  if (options.json) return printJson(page);

  const { results, total, totalCapped, since } = page;
  printTable(results, history.columns, history.whenEmpty);
  remarkOnTextSearch(since);
  if (total > results.length) {
    remark(
      `${results.length} of ${totalCapped ? "more than " : ""}${total}. For the next: --before ${results.at(-1)?.id}`,
    );
  }
}

export function remarkOnTextSearch(since: string | undefined): void {
  if (since) remark(`Searched back to ${shortTime(since)}. --since goes further.`);
}

const FOLLOWED_ROWS = 500;
/** Ids are made before their commit and on several nodes, so a row can turn up behind a newer one. */
const LATE_MS = 2000;

async function followHistory<Row extends { id: string }>(
  history: History<Row>,
  first: Row[],
  { json }: ListOptions,
): Promise<never> {
  let known = new Map<string, string>();
  let newest = first[0]?.id;
  for (let rows = first; ;) {
    for (const row of rows.toReversed()) {
      if (known.get(row.id) === history.statusOf(row)) continue;
      if (json) printJson(row);
      else printRow(row, history.columns);
    }
    known = new Map(rows.map((row) => [row.id, history.statusOf(row)]));
    newest = rows[0]?.id ?? newest;
    await pause(POLL_MS);
    rows = await patiently(() => rowsBackTo(history, newest, known));
  }
}

/** The newest rows, and as many more as it takes to miss none since the last look. None is older than that look's oldest. */
async function rowsBackTo<Row extends { id: string }>(
  history: History<Row>,
  newest: string | undefined,
  known: Map<string, string>,
): Promise<Row[]> {
  const oldestKnown = [...known.keys()].at(-1) ?? "";
  const rows: Row[] = [];
  for (;;) {
    const { results } = await history.ask({ size: FOLLOWED_ROWS, before: rows.at(-1)?.id });
    rows.push(...results.filter(({ id }) => id >= oldestKnown));
    const last = results.at(-1)?.id ?? "";
    const isFarEnough = last <= oldestKnown || (newest !== undefined && timeOfId(last) < timeOfId(newest) - LATE_MS);
    if (results.length < FOLLOWED_ROWS || isFarEnough) return rows;
  }
}
