import type { FlowKey } from "../../model/execution.ts";
import { newId } from "../../model/ids.ts";
import type { AlertKind, Topic } from "../../model/notice.ts";
import type { Table } from "../table.ts";
import type { Work } from "../work.ts";
import { type WakeJob, wakeJob } from "./jobs.ts";

/** A notice has a row from the transaction that causes it to the one that turns it into events. */
export interface NoticeRow {
  id: string;
  topic: Topic;
  flow: FlowKey;
  at: number;
  /** The one trigger that it is for, if it is not for all that listen. */
  addressee: string | null;
  /** JSON. */
  data: string;
}

export const notices: Table<NoticeRow, "id"> = {
  name: "notices",
  key: ["id"],
  columns: { id: "text", topic: "text", flow: "text", at: "integer", addressee: "text?", data: "text" },
};

/** One job hands out all notices, so listeners hear them in order and never race for their own state. */
export const wakeNotices: WakeJob = { kind: "wakeJob", flow: "", id: "notices", jobKind: "notices" };

export interface Notify extends Pick<NoticeRow, "topic" | "flow" | "data"> {
  kind: "notify";
  addressee?: string;
}

export function alertNotice(
  topic: AlertKind,
  flow: FlowKey,
  details: { message: string; triggerId?: string; executionId?: string },
): Notify {
  return { kind: "notify", topic, flow, data: JSON.stringify(details) };
}

export async function notify(changes: Notify[], work: Work): Promise<undefined> {
  if (changes.length === 0) return;
  const rows = changes.map(({ topic, flow, addressee = null, data }) => ({
    id: newId(work.now),
    topic,
    flow,
    at: work.now,
    addressee,
    data,
  }));
  await work.transaction.insert(notices, rows);
  await wakeJob([wakeNotices], work);
}

export interface DropNotices {
  kind: "dropNotices";
  ids: string[];
}

export async function dropNotices(changes: DropNotices[], { transaction }: Work): Promise<undefined> {
  await transaction.remove(
    notices,
    changes.flatMap(({ ids }) => ids.map((id) => ({ id }))),
  );
}
