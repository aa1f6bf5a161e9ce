import type { FlowKey } from "../../model/execution.ts";
import { heldEvents } from "../queries/events.ts";
import { type TriggerRow, triggers } from "../schema.ts";
import type { Work } from "../work.ts";
import { alertNotice, type Notify, notify } from "./notices.ts";

export interface TriggerRef {
  flow: FlowKey;
  triggerId: string;
}

export function blankTrigger({ flow, triggerId }: TriggerRef): TriggerRow {
  return {
    flow,
    triggerId,
    pausedBecause: null,
    holdsBecause: null,
    failingSince: null,
    stuckJobId: null,
    lastSuccess: null,
    lastError: null,
    lastErrorAt: null,
    warning: null,
    lastEventAt: null,
    missing: null,
    next: null,
    lag: null,
  };
}

/** The trigger rows that one transaction reads and changes. A trigger gets its row with its first change. */
export class TriggerBook {
  /** By flow, then by trigger. */
  private readonly rows = new Map<FlowKey, Map<string, TriggerRow>>();
  private readonly changed = new Set<TriggerRow>();

  constructor(private readonly work: Work) {}

  async load(wanted: TriggerRef[]): Promise<void> {
    const missing: TriggerRow[] = [];
    for (const trigger of wanted) if (!this.find(trigger)) missing.push(this.get(trigger));
    for (const row of await this.work.transaction.find(triggers, missing)) this.put(row);
  }

  get(trigger: TriggerRef): TriggerRow {
    return this.find(trigger) ?? this.put(blankTrigger(trigger));
  }

  edit(trigger: TriggerRef): TriggerRow {
    const row = this.get(trigger);
    this.changed.add(row);
    return row;
  }

  /** To the second, which spares a busy trigger a write in every commit. */
  noteEvent(trigger: TriggerRef): TriggerRow {
    const row = this.get(trigger);
    if (Math.abs(this.work.now - (row.lastEventAt ?? 0)) < 1000) return row;
    row.lastEventAt = this.work.now;
    row.lastSuccess = this.work.now;
    row.missing = null;
    this.changed.add(row);
    return row;
  }

  flush(): Promise<void> {
    const changed = [...this.changed];
    this.changed.clear();
    return this.work.transaction.insert(triggers, changed, "replace");
  }

  private find({ flow, triggerId }: TriggerRef): TriggerRow | undefined {
    return this.rows.get(flow)?.get(triggerId);
  }

  private put(row: TriggerRow): TriggerRow {
    const ofFlow = this.rows.get(row.flow) ?? new Map<string, TriggerRow>();
    this.rows.set(row.flow, ofFlow.set(row.triggerId, row));
    return row;
  }
}

export interface SetPaused extends TriggerRef {
  kind: "setPaused";
  /** Null resumes. */
  because: string | null;
}

export async function setPaused(changes: SetPaused[], work: Work): Promise<undefined> {
  const book = work.triggers;
  await book.load(changes);
  for (const change of changes) {
    const row = book.edit(change);
    row.pausedBecause = change.because;
    row.holdsBecause = await reasonToHold(change, work);
  }
}

async function reasonToHold(change: SetPaused, { transaction }: Work): Promise<string | null> {
  const { because } = change;
  if (because !== null) return `The trigger is paused, and will start this when it is resumed. ${because}`;
  const [held] = await heldEvents(transaction, change, 1);
  return held ? "The trigger was just resumed, and will start this after the events that it held." : null;
}

export const NEARLY_CAUGHT_UP = "The trigger was just resumed, and will start this after the last few that it held.";

/** A resumed trigger has started what it found held. Unless more were held meanwhile, new events need not queue. */
export interface CaughtUp extends TriggerRef {
  kind: "caughtUp";
}

export async function caughtUp(changes: CaughtUp[], { triggers: book, transaction }: Work): Promise<undefined> {
  await book.load(changes);
  for (const change of changes) {
    if (book.get(change).pausedBecause !== null) continue;
    const [held] = await heldEvents(transaction, change, 1);
    book.edit(change).holdsBecause = held ? NEARLY_CAUGHT_UP : null;
  }
}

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
