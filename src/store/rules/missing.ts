import type { Work } from "../work.ts";
import { alertNotice, notify } from "./notices.ts";
import type { TriggerRef } from "./triggers.ts";

/** Says that a trigger's event is overdue, unless one has come since `lastEventAt` was read. */
export interface ReportMissing extends TriggerRef {
  kind: "reportMissing";
  lastEventAt: number | null;
  /** Null takes the report back. */
  message: string | null;
}

export async function reportMissing(changes: ReportMissing[], work: Work): Promise<undefined> {
  const book = work.triggers;
  await book.load(changes);
  const current = changes.filter((change) => book.get(change).lastEventAt === change.lastEventAt);
  for (const change of current) book.edit(change).missing = change.message;
  const alerts = current.flatMap(({ flow, triggerId, message }) =>
    message === null ? [] : alertNotice("EVENT_MISSING", flow, { triggerId, message }),
  );
  await notify(alerts, work);
}
