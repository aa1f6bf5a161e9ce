import type { Reader } from "../dialect.ts";
import type { TriggerRef } from "../rules/triggers.ts";
import type { GateRow, JobRow } from "../schema.ts";

/** A payload cannot be searched by an index, so only so many of a flow's newest events are. */
const SEARCHED_EVENTS = 20_000;

const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

/** Ids, newest first. Duplicates come last, so that a burst of them does not hide the event that ran. */
export async function eventsAbout(read: Reader, subject: string, limit: number): Promise<string[]> {
  return idsOf(
    await read.query(
      `SELECT id FROM events WHERE subject IS NOT NULL AND subject = :subject
       ORDER BY CASE WHEN outcome = 'DUPLICATE' THEN 1 ELSE 0 END, id DESC LIMIT :limit`,
      { subject, limit },
    ),
  );
}

export async function eventsMentioning(
  read: Reader,
  { flow, triggerId }: TriggerRef,
  text: string,
  limit: number,
): Promise<string[]> {
  return idsOf(
    await read.query(
      `SELECT id FROM (SELECT id, triggerId, data FROM events WHERE flow = :flow ORDER BY id DESC LIMIT ${SEARCHED_EVENTS}) AS newest
       WHERE triggerId = :triggerId AND replace(data, :text, '') <> data ORDER BY id DESC LIMIT :limit`,
      { flow, triggerId, text, limit },
    ),
  );
}

export async function findJob(read: Reader, id: string): Promise<JobRow | undefined> {
  const [row] = await read.query<JobRow>("SELECT * FROM jobs WHERE id = :id", { id });
  return row;
}

/** The gate at which a blocked job waits, and how many others are ahead of it there. */
export async function placeAtGate(
  read: Reader,
  { blockedOn, priority, ticket }: JobRow,
): Promise<(GateRow & { ahead: number }) | undefined> {
  const [row] = await read.query<GateRow & { ahead: number }>(
    `SELECT gates.*, (
       SELECT count(*) FROM jobs WHERE status = 'blocked' AND blockedOn = :blockedOn
         AND (priority < :priority OR (priority = :priority AND ticket < :ticket))
     ) AS ahead FROM gates WHERE id = :blockedOn`,
    { blockedOn, priority, ticket },
  );
  return row;
}
