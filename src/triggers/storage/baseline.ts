import type { MarkChange } from "../../model/event.ts";
import type { Marks } from "../../plugin/ports.ts";
import type { Watch } from "./watch.ts";

const KEY = "baseline";

/** For `existing: SKIP`. A listing can be cut short, so "was there at the start" is judged by each object's time. */
interface Baseline {
  since: number;
  /** The filters under which a listing was last completed. Wider ones uncover more old objects. */
  listedWith?: string;
}

function filtersOf({ prefix, suffix, glob, regexp, delimiter, marker, completeWhen }: Watch): string {
  return JSON.stringify([prefix, suffix, glob, regexp, delimiter, marker, completeWhen]);
}

async function readBaseline(marks: Marks): Promise<Baseline | undefined> {
  const mark = (await marks.get([KEY])).get(KEY);
  return mark === undefined ? undefined : JSON.parse(mark);
}

export async function beginBaseline(marks: Marks, watch: Watch, now: number): Promise<MarkChange[]> {
  if (watch.existing === "FIRE" || (await readBaseline(marks))) return [];
  return [{ key: KEY, value: JSON.stringify({ since: now }), expect: null }];
}

/**
 * The time up to which an unknown object counts as already there. Undefined once every such object is marked: from
 * then on even an old date fires, as a long multipart upload has one.
 */
export async function baselineCutoff(marks: Marks, watch: Watch): Promise<number | undefined> {
  if (watch.existing === "FIRE") return undefined;
  const baseline = await readBaseline(marks);
  return baseline?.listedWith === filtersOf(watch) ? undefined : baseline?.since;
}

export function completeBaseline(watch: Watch, since: number): MarkChange {
  return { key: KEY, value: JSON.stringify({ since, listedWith: filtersOf(watch) }) };
}
