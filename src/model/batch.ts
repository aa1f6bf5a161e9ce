import type { Data } from "./value.ts";

/** The key of `batch` that closed it, or `replay` for one event that runs alone. */
export type ClosedBy = "size" | "maxWait" | "quiet" | "until" | "replay";

/** A closed batch is stored as an event of its own, with this as its data. So it runs and replays like any other. */
export interface BatchData extends Data {
  $batch: { key: string; closedBy: ClosedBy; eventIds: (string | null)[] };
  /** The data of its events, in the order in which they came. */
  events: Data[];
}

export function isBatch(data: Data): data is BatchData {
  return data.$batch !== undefined;
}

export const BATCH_JSON_START = '{"$batch":';

/** How the JSON of a batch begins when it is a complete set, from which no event may be taken. */
export const SET_JSON_START = `${BATCH_JSON_START}{"closedBy":"until"`;

export interface BatchMember {
  /** Null for an event that came in a parcel, and so has no row of its own. */
  id: string | null;
  /** JSON. */
  data: string;
}

/** The JSON of a batch, from the JSON of its events. */
export function batchJson(key: string, closedBy: ClosedBy, members: BatchMember[]): string {
  const head: BatchData["$batch"] = { closedBy, key, eventIds: members.map(({ id }) => id) };
  return `${BATCH_JSON_START}${JSON.stringify(head)},"events":[${members.map(({ data }) => data).join(",")}]}`;
}

/** A parcel has the form of a batch, so that it can be shown and replayed. Each of its events has a line. */
export function parcelJson(key: string, events: string[]): string {
  const head: BatchData["$batch"] = { closedBy: "replay", key, eventIds: events.map(() => null) };
  return `${BATCH_JSON_START}${JSON.stringify(head)},"events":[\n${events.join(",\n")}\n]}`;
}

export function eventsInParcel(json: string): string[] {
  return json.slice(json.indexOf("\n") + 1, json.lastIndexOf("\n")).split(",\n");
}

/** What the JSON of a batch says about it, without reading its events. No text in it has a bare quote. */
export function batchHead(json: string): BatchData["$batch"] {
  return JSON.parse(json.slice(BATCH_JSON_START.length, json.indexOf(']},"events":[') + "]}".length));
}

/** Of those of a batch's events that are stored on their own too. */
export function memberIds({ eventIds }: BatchData["$batch"]): string[] {
  return eventIds.filter((id) => id !== null);
}
