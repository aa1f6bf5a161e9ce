import type { TriggerRow } from "../schema.ts";
import type { Work } from "../work.ts";
import { alertNotice, type Notify, notify } from "./notices.ts";
import type { TriggerRef } from "./triggers.ts";

/** How a trigger's source is doing. What it leaves out stays as it is. */
export interface ReportTrigger extends TriggerRef, Partial<Pick<TriggerRow, "warning" | "next" | "lag">> {
  kind: "reportTrigger";
  /** Null is a success. */
  error?: string | null;
  /** For work that is tried until it succeeds, such as a move. No other success makes up for its failure. */
  jobId?: string;
}

export async function reportTrigger(changes: ReportTrigger[], work: Work): Promise<undefined> {
  const book = work.triggers;
  await book.load(changes);
  await work.jobs.load(changes.flatMap((change) => book.get(change).stuckJobId ?? []));
  const alerts: Notify[] = [];
  for (const change of changes) {
    const row = book.edit(change);
    const { failingSince } = row;
    const { error, warning = row.warning, next = row.next, lag = row.lag } = change;
    Object.assign(row, { warning, next, lag });
    row.stuckJobId = stuckJobAfter(change, row, work);
    if (error === null) row.lastSuccess = work.now;
    if (error === null && row.stuckJobId === null) row.failingSince = null;
    if (error) Object.assign(row, { lastError: error, lastErrorAt: work.now });
    if (error) row.failingSince ??= work.now;
    alerts.push(...alertsFor(row, failingSince));
  }
  await notify(alerts, work);
}

/** Of several stuck jobs the first is kept, since those that come and go meanwhile do not end the incident. */
function stuckJobAfter({ error, jobId }: ReportTrigger, { stuckJobId }: TriggerRow, { jobs }: Work): string | null {
  if (stuckJobId !== null && stuckJobId !== jobId && jobs.get(stuckJobId)) return stuckJobId;
  return error && jobId ? jobId : null;
}

/** An incident has one alert as it begins and one as it ends, however many attempts fail in between. */
function alertsFor({ flow, triggerId, failingSince, lastError }: TriggerRow, wasFailingSince: number | null): Notify[] {
  if (failingSince === wasFailingSince) return [];
  const name = `The trigger "${triggerId}" of ${flow}`;
  if (wasFailingSince === null) {
    return [alertNotice("TRIGGER_FAILING", flow, { triggerId, message: `${name} is failing: ${lastError}` })];
  }
  const message = `${name} works again. It had been failing since ${new Date(wasFailingSince).toISOString()}.`;
  return [alertNotice("TRIGGER_RECOVERED", flow, { triggerId, message })];
}
