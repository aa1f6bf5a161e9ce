import type { Admission, MarkChange, Outcome } from "../../model/event.ts";
import type { FlowKey, NewExecution } from "../../model/execution.ts";
import { fitsIndex, MAX_INDEXED_BYTES } from "../../model/storable-key.ts";
import { BATCHED_REASON, type BatchTicket, type Joiner, joinBatches } from "../batches/join.ts";
import { countEvent } from "../counts.ts";
import { type EventRow, events } from "../schema.ts";
import type { Work } from "../work.ts";
import { type Identity, IdentityBook } from "./identities.ts";
import { MarkBook } from "./marks.ts";
import { type Birth, createExecutions } from "./new-executions.ts";
import { holdReplaceable, type Replaceable, supersede } from "./supersede.ts";

/** Strangers can cause these, so only the newest are kept. */
const MAX_REJECTED = 1000;

const ALREADY_SEEN = "Another look at the source had already seen this.";
const NAME_TOO_LONG = `Its name is over ${MAX_INDEXED_BYTES} bytes, too long to remember. Give it a shorter one.`;

export interface NewEvent {
  id: string;
  subject?: string;
  /** JSON of `BackfillOrigin`. */
  origin?: string;
  /** JSON. */
  data: string;
  identities?: Identity[];
  marks?: MarkChange[];
  /** Why the event runs nothing, what it runs, or the batch that it joins. */
  refusal?: { outcome: Outcome; reason: string };
  execution?: NewExecution;
  batch?: BatchTicket;
  supersedes?: string;
}

/** Events from one trigger, with all that must be stored in the same breath. */
export interface Admit {
  kind: "admit";
  flow: FlowKey;
  revision: number;
  triggerId: string;
  /** Of its marks. */
  scope: string;
  events: NewEvent[];
  position?: MarkChange[];
}

interface Arrival {
  change: Admit;
  event: NewEvent;
  result: Admission;
}

export async function admit(changes: Admit[], work: Work): Promise<Admission[][]> {
  const { transaction } = work;
  const grouped = changes.map((change) =>
    change.events.map((event): Arrival => ({ change, event, result: { eventId: event.id, outcome: "STARTED" } })),
  );
  const arrivals = grouped.flat();

  const replaceable = await checkSuperseding(arrivals, work);
  await applyMarks(changes, grouped, work);
  await applyRefusals(arrivals, replaceable, work);
  await decide(arrivals, work);

  const starting = arrivals.filter(({ result }) => result.outcome === "STARTED");
  const states = await createExecutions(starting.map(birthOf), work);
  for (const [index, { result }] of starting.entries()) result.state = states[index];

  await transaction.insert(
    events,
    arrivals.map((arrival) => rowOf(arrival, work.now)),
  );
  await joinBatches(joinersOf(arrivals), work);
  for (const { change, result } of arrivals) countEvent(work.counts, change.flow, result.outcome);
  if (arrivals.some(({ result }) => result.outcome === "REJECTED")) await capRejected(work);
  return grouped.map((group) => group.map(({ result }) => result));
}

function refuse({ result }: Arrival, outcome: Outcome, reason: string): void {
  result.outcome = outcome;
  result.reason = reason;
}

async function applyMarks(changes: Admit[], grouped: Arrival[][], work: Work): Promise<void> {
  const marks = new MarkBook(work.transaction);
  for (const { scope, events, position } of changes) {
    for (const event of events) marks.announce(scope, event.marks);
    marks.announce(scope, position);
  }
  await marks.load();
  for (const [index, { scope, position = [] }] of changes.entries()) {
    for (const arrival of grouped[index] ?? []) {
      const { event, result } = arrival;
      if (!event.marks || result.outcome !== "STARTED") continue;
      if (!event.marks.every(({ key }) => fitsIndex(key))) refuse(arrival, "INVALID", NAME_TOO_LONG);
      else if (!marks.apply(scope, event.marks)) refuse(arrival, "DUPLICATE", ALREADY_SEEN);
    }
    for (const change of position) if (fitsIndex(change.key)) marks.apply(scope, [change]);
  }
  await marks.flush();
}

async function checkSuperseding(arrivals: Arrival[], work: Work): Promise<Map<string, Replaceable>> {
  const superseding = arrivals.filter(({ event }) => event.supersedes);
  if (superseding.length === 0) return new Map();
  const replaceable = await holdReplaceable(
    superseding.map(({ event }) => event.supersedes ?? ""),
    work,
  );
  for (const arrival of superseding) {
    if (replaceable.has(arrival.event.supersedes ?? "")) continue;
    refuse(arrival, "DUPLICATE", "The event that it was to replace had just started.");
  }
  return replaceable;
}

async function applyRefusals(arrivals: Arrival[], replaceable: Map<string, Replaceable>, work: Work): Promise<void> {
  const replaced = new Set<Replaceable>();
  for (const arrival of arrivals) {
    if (arrival.result.outcome !== "STARTED") continue;
    const { refusal, supersedes } = arrival.event;
    const older = supersedes && replaceable.get(supersedes);
    if (refusal) refuse(arrival, refusal.outcome, refusal.reason);
    else if (older) replaced.add(older);
  }
  if (replaced.size > 0) await supersede([...replaced], work);
}

/** Settles which of the events that passed their filters are duplicates, which are held and which start. */
async function decide(arrivals: Arrival[], work: Work): Promise<void> {
  const passed = arrivals.filter(({ result }) => result.outcome === "STARTED");
  const identities = new IdentityBook(work);
  const { triggers } = work;
  await identities.load(passed.flatMap(({ event }) => event.identities ?? []));
  await triggers.load(passed.map(({ change }) => change));

  for (const arrival of passed) {
    const { change, event, result } = arrival;
    if (markDuplicate(arrival, identities)) continue;
    const { holdsBecause } = triggers.noteEvent(change);
    if (holdsBecause !== null) refuse(arrival, "HELD", holdsBecause);
    else if (event.batch) refuse(arrival, "BATCHED", BATCHED_REASON);
    else result.executionId = event.execution?.id;
    for (const identity of event.identities ?? []) identities.record(identity, event.id, result.executionId ?? null);
  }
  await identities.flush();
}

function markDuplicate(arrival: Arrival, identities: IdentityBook): boolean {
  for (const identity of arrival.event.identities ?? []) {
    const first = identities.seen(identity);
    // An event takes over the dedupe key of the one that it replaces, or neither would run.
    if (!first || first.eventId === arrival.event.supersedes) continue;
    const shared = identity.window === undefined ? "identity at its source" : "dedupe key";
    const other = first.eventId === null ? "one that was taken into a batch" : `event ${first.eventId}`;
    refuse(arrival, "DUPLICATE", `It has the same ${shared} as ${other}.`);
    arrival.result.executionId = first.executionId ?? undefined;
    return true;
  }
  return false;
}

function joinersOf(arrivals: Arrival[]): Joiner[] {
  const joiners: Joiner[] = [];
  for (const { change, event, result } of arrivals) {
    if (!event.batch || result.outcome !== "BATCHED") continue;
    const { flow, triggerId, revision } = change;
    joiners.push({ flow, triggerId, revision, eventId: event.id, size: event.data.length, ticket: event.batch });
  }
  return joiners;
}

function birthOf({ change: { flow, triggerId }, event }: Arrival): Birth {
  if (!event.execution) throw new Error("An event needs either a refusal or an execution.");
  return { flow, triggerId, eventId: event.id, execution: event.execution };
}

// A character takes up to three bytes. The event's data has the whole name.
function indexable(subject: string | undefined): string | null {
  if (subject === undefined) return null;
  return fitsIndex(subject) ? subject : `${subject.slice(0, MAX_INDEXED_BYTES / 3 - 1)}…`;
}

function rowOf({ change, event, result }: Arrival, receivedAt: number): EventRow {
  return {
    id: event.id,
    flow: change.flow,
    revision: change.revision,
    triggerId: change.triggerId,
    receivedAt,
    outcome: result.outcome,
    reason: result.reason ?? null,
    executionId: result.executionId ?? null,
    subject: indexable(event.subject),
    origin: event.origin ?? null,
    data: event.data,
  };
}

async function capRejected({ transaction }: Work): Promise<void> {
  const rejected = "outcome = 'REJECTED' AND outcome <> 'STARTED'";
  const newestExtra = `SELECT id FROM events WHERE ${rejected} ORDER BY id DESC LIMIT 1 OFFSET ${MAX_REJECTED}`;
  await transaction.execute(`DELETE FROM events WHERE ${rejected} AND id <= (${newestExtra})`);
}
