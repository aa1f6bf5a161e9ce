import { merged, type TimeRange, without } from "../../model/time-range.ts";
import type { Reader } from "../dialect.ts";
import type { Work } from "../work.ts";
import { type SlotRow, type SuccessRow, slots, successes } from "./schema.ts";

export interface SeriesRange extends TimeRange {
  series: string;
}

/** The ranges that overlap or touch the one given, and perhaps the one before them. */
export const SUCCESSES_NEAR = `
  SELECT * FROM successes WHERE series = :series AND fromTime <= :to + 1 AND fromTime >=
    coalesce((SELECT max(fromTime) FROM successes WHERE series = :series AND fromTime <= :from), :from)
  ORDER BY fromTime`;

/** The end of the last range to begin by `:time`, as an SQL expression. */
export const SUCCEEDED_TO =
  "(SELECT toTime FROM successes WHERE series = :series AND fromTime <= :time ORDER BY fromTime DESC LIMIT 1)";

/** For each place, the first time at or after it that has not succeeded. */
export async function firstGaps(read: Reader, places: { series: string; time: number }[]): Promise<number[]> {
  const rows = await read.queryEach<{ toTime: number | null }>(`SELECT ${SUCCEEDED_TO} AS toTime`, places);
  return places.map(({ time }, index) => Math.max(time, (rows[index]?.toTime ?? -Infinity) + 1));
}

export async function addSuccesses(added: SeriesRange[], work: Work): Promise<void> {
  await edit(added, work, (stored, own) => merged([...stored, ...own]));
}

export async function removeSuccesses(removed: SeriesRange[], work: Work): Promise<void> {
  await edit(removed, work, (stored, own) => own.reduce(without, stored));
}

/** Hands the windows that wait for this time back to their cursors. The index finds them, so no others are touched. */
export async function releaseWaiters(succeeded: SeriesRange[], { transaction, jobs }: Work): Promise<void> {
  const waiters = await transaction.queryEach<Pick<SlotRow, "series" | "slot">>(
    "SELECT series, slot FROM slots WHERE state = 'WAITING' AND waitsOn = :series AND waitsAt BETWEEN :from AND :to",
    succeeded.map(({ series, from, to }) => ({ series, from, to })),
  );
  const cursors = [...new Set(waiters.map(({ series }) => series))];
  await jobs.load(cursors);
  for (const job of cursors.flatMap((series) => jobs.get(series) ?? [])) jobs.call(job);
  await transaction.update(
    slots,
    ["state", "wakeAt"],
    waiters.map((waiter) => ({ ...waiter, state: "READY" as const, wakeAt: null })),
  );
}

async function edit(
  ranges: SeriesRange[],
  { transaction }: Work,
  combine: (stored: TimeRange[], own: TimeRange[]) => TimeRange[],
): Promise<void> {
  const wanted = [...bySeries(ranges)].map(([series, own]) => ({ series, own: merged(own) }));
  const places = wanted.flatMap(({ series, own }) => own.map((range) => ({ series, ...range })));
  const found = bySeries(await transaction.queryEach<SuccessRow>(SUCCESSES_NEAR, places));

  const written: SuccessRow[] = [];
  const gone: Pick<SuccessRow, "series" | "fromTime">[] = [];
  for (const { series, own } of wanted) {
    const before = merged((found.get(series) ?? []).map(({ fromTime, toTime }) => ({ from: fromTime, to: toTime })));
    const after = combine(before, own);
    const starts = new Set(after.map(({ from }) => from));
    for (const { from } of before) if (!starts.has(from)) gone.push({ series, fromTime: from });
    for (const { from, to } of after) written.push({ series, fromTime: from, toTime: to });
  }
  await transaction.remove(successes, gone);
  await transaction.insert(successes, written, "replace");
}

function bySeries<Item extends { series: string }>(items: Item[]): Map<string, Item[]> {
  return Map.groupBy(items, ({ series }) => series);
}
