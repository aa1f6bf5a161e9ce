import type { Data } from "./value.ts";

/** The key of `batch` that closed it, or `replay` for one event that runs alone. */
export type ClosedBy = "size" | "maxWait" | "quiet" | "until" | "replay";

/** A closed batch is stored as an event of its own, with this as its data. So it runs and replays like any other. */
export interface BatchData extends Data {
  $batch: { key: string; closedBy: ClosedBy; eventIds: string[] };
  /** The data of its events, in the order in which they came. */
  events: Data[];
}

export function isBatch(data: Data): data is BatchData {
  return data.$batch !== undefined;
}

export const BATCH_JSON_START = '{"$batch":';

/** How the JSON of a batch begins when it is a complete set, from which no event may be taken. */
export const SET_JSON_START = `${BATCH_JSON_START}{"closedBy":"until"`;

/** The JSON of a batch, from the JSON of its events. */
export function batchJson(key: string, closedBy: ClosedBy, members: { id: string; data: string }[]): string {
  const head: BatchData["$batch"] = { closedBy, key, eventIds: members.map(({ id }) => id) };
  return `${BATCH_JSON_START}${JSON.stringify(head)},"events":[${members.map(({ data }) => data).join(",")}]}`;
}
