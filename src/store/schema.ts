import type { Outcome } from "../model/event.ts";
import { TriplineError } from "../model/problem.ts";
import type { State } from "../model/states.ts";
import { SOURCE_LANE } from "./lanes.ts";
import type { AnyTable, Table } from "./table.ts";

export const FORMAT_VERSION = 1;

export function refuseNewerFormat(found: number, where: string): void {
  if (found <= FORMAT_VERSION) return;
  throw new TriplineError("store.newer-format", {
    problem: `${where} is in format ${found}, and this version of Tripline reads up to format ${FORMAT_VERSION}.`,
    fix: "Upgrade Tripline, or restore a backup made by this version. Nothing was changed.",
  });
}

export interface EventRow {
  id: string;
  flow: string;
  revision: number;
  triggerId: string;
  receivedAt: number;
  outcome: Outcome;
  reason: string | null;
  executionId: string | null;
  subject: string | null;
  /** JSON of `BackfillOrigin`, for a backfill's slot or batch. */
  origin: string | null;
  /** JSON, as the trigger emitted it. */
  data: string;
}

export const events: Table<EventRow, "id"> = {
  name: "events",
  key: ["id"],
  columns: {
    id: "text",
    flow: "text",
    revision: "integer",
    triggerId: "text",
    receivedAt: "integer",
    outcome: "text",
    reason: "text?",
    executionId: "text?",
    subject: "text?",
    origin: "text?",
    data: "text",
  },
  // Nearly every event is STARTED and so needs no index to be found by outcome.
  indexes: [
    { name: "by_flow", columns: ["flow", "id"] },
    { name: "by_outcome", columns: ["outcome", "id"], where: "outcome <> 'STARTED'" },
    { name: "by_subject", columns: ["subject", "id"], where: "subject IS NOT NULL" },
  ],
};

export interface ExecutionRow {
  id: string;
  flow: string;
  revision: number;
  triggerId: string | null;
  eventId: string | null;
  state: State;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
  /** See `briefOf`. It comes first, since SQLite reaches a column by reading those before it. */
  brief: string | null;
  /** JSON of `Particulars`. */
  particulars: string | null;
  /** JSON of the flow's outputs. */
  outputs: string | null;
  /** JSON of the journal entries that were written with the end, which for a short execution is all of them. */
  lastEntries: string | null;
}

/** The condition of the index that finds executions by state. The others are the bulk, or are found through jobs. */
export const UNUSUAL_STATE = "state <> 'SUCCESS' AND state <> 'RUNNING'";

export const executions: Table<ExecutionRow, "id"> = {
  name: "executions",
  key: ["id"],
  columns: {
    id: "text",
    flow: "text",
    revision: "integer",
    triggerId: "text?",
    eventId: "text?",
    state: "text",
    createdAt: "integer",
    startedAt: "integer?",
    endedAt: "integer?",
    brief: "text?",
    particulars: "text?",
    outputs: "text?",
    lastEntries: "text?",
  },
  indexes: [
    { name: "by_flow", columns: ["flow", "id"] },
    { name: "by_state", columns: ["state", "id"], where: UNUSUAL_STATE },
    { name: "failed_by_flow", columns: ["flow", "id"], where: "state = 'FAILED'" },
  ],
};

export interface JournalRow {
  executionId: string;
  key: string;
  value: string;
}

export const journal: Table<JournalRow, "executionId" | "key"> = {
  name: "journal",
  key: ["executionId", "key"],
  columns: { executionId: "text", key: "text", value: "text" },
};

export interface LogRow {
  executionId: string;
  /** Grows from one chunk to the next, with gaps. */
  sequence: number;
  /** JSON of `LogLine[]`. */
  lines: string;
}

export const logs: Table<LogRow, "executionId" | "sequence"> = {
  name: "logs",
  key: ["executionId", "sequence"],
  columns: { executionId: "text", sequence: "integer", lines: "text" },
};

/** Live work. An execution's job has the execution's id. */
export interface JobRow {
  id: string;
  kind: string;
  flow: string;
  /** Ready jobs are claimed lane by lane. An execution's lane is its flow. */
  lane: string;
  status: "ready" | "running" | "sleeping" | "blocked";
  /** Lower goes first. */
  priority: number;
  dueAt: number | null;
  owner: string | null;
  /** How often it was claimed. Only the latest claim may write. */
  epoch: number;
  /** How often its owner died since it last made progress. */
  crashes: number;
  /** JSON of the `GateRequest`s, of which it holds the first `held`. */
  gates: string | null;
  held: number;
  blockedOn: string | null;
  ticket: number | null;
  /** How often it was woken. A job that missed a call may not go to sleep. */
  calls: number;
  /** JSON of the journal keys that its owner has yet to be told of. */
  inbox: string | null;
  payload: string | null;
}

export const jobs: Table<JobRow, "id"> = {
  name: "jobs",
  key: ["id"],
  narrow: true,
  columns: {
    id: "text",
    kind: "text",
    flow: "text",
    lane: "text",
    status: "text",
    priority: "integer",
    dueAt: "integer?",
    owner: "text?",
    epoch: "integer",
    crashes: "integer",
    gates: "text?",
    held: "integer",
    blockedOn: "text?",
    ticket: "integer?",
    calls: "integer",
    inbox: "text?",
    payload: "text?",
  },
  indexes: [
    { name: "ready", columns: ["lane", "priority", "id"], where: "status = 'ready'" },
    { name: "sleeping", columns: ["dueAt"], where: "status = 'sleeping'" },
    { name: "blocked", columns: ["blockedOn", "priority", "ticket"], where: "status = 'blocked'" },
    { name: "called", columns: ["owner"], where: "inbox IS NOT NULL" },
    { name: "sources", columns: ["id"], where: `lane = '${SOURCE_LANE}'` },
  ],
};

/** A gate has a row only while it is used. */
export interface GateRow {
  id: string;
  capacity: number;
  used: number;
  waiting: number;
  /** Numbers the waiting jobs, so that their order does not depend on any node's clock. */
  nextTicket: number;
}

export const gates: Table<GateRow, "id"> = {
  name: "gates",
  key: ["id"],
  narrow: true,
  columns: { id: "text", capacity: "integer", used: "integer", waiting: "integer", nextTicket: "integer" },
};

/** One lease covers all of a node's jobs. */
export interface NodeRow {
  id: string;
  expiresAt: number;
  /** 0 while it takes no work. */
  workers: number;
  workersInUse: number;
}

export const nodes: Table<NodeRow, "id"> = {
  name: "nodes",
  key: ["id"],
  narrow: true,
  columns: { id: "text", expiresAt: "integer", workers: "integer", workersInUse: "integer" },
};

export interface IdentityRow {
  key: string;
  eventId: string | null;
  executionId: string | null;
  seenAt: number;
  /** Null keeps it for ever. */
  keepUntil: number | null;
}

export const identities: Table<IdentityRow, "key"> = {
  name: "identities",
  // Not narrow: senders' keys are random, and each lands on a page of its own, which splits less with the key alone.
  key: ["key"],
  columns: { key: "text", eventId: "text?", executionId: "text?", seenAt: "integer", keepUntil: "integer?" },
  indexes: [{ name: "by_expiry", columns: ["keepUntil"], where: "keepUntil IS NOT NULL" }],
};

export interface MarkRow {
  /** Stands for a flow, a trigger's state key and a source. */
  scope: string;
  key: string;
  value: string;
}

export const marks: Table<MarkRow, "scope" | "key"> = {
  name: "marks",
  key: ["scope", "key"],
  narrow: true,
  columns: { scope: "text", key: "text", value: "text" },
};

export interface TriggerRow {
  flow: string;
  triggerId: string;
  /** Why it is paused; null while it is not. */
  pausedBecause: string | null;
  /** Why its events are held: it is paused, or has yet to start those that it held. */
  holdsBecause: string | null;
  failingSince: number | null;
  /** The job whose failure keeps the trigger failing until that job succeeds or ends, however the polls fare. */
  stuckJobId: string | null;
  lastSuccess: number | null;
  lastError: string | null;
  lastErrorAt: number | null;
  warning: string | null;
  lastEventAt: number | null;
  /** Says that an expected event is overdue, until the next one comes. */
  missing: string | null;
  next: number | null;
  lag: number | null;
}

export const triggers: Table<TriggerRow, "flow" | "triggerId"> = {
  name: "triggers",
  key: ["flow", "triggerId"],
  columns: {
    flow: "text",
    triggerId: "text",
    pausedBecause: "text?",
    holdsBecause: "text?",
    failingSince: "integer?",
    stuckJobId: "text?",
    lastSuccess: "integer?",
    lastError: "text?",
    lastErrorAt: "integer?",
    warning: "text?",
    lastEventAt: "integer?",
    missing: "text?",
    next: "integer?",
    lag: "integer?",
  },
};

/** Keeps an event or an execution, with its files, from being pruned while a job lives. */
export interface PinRow {
  pinnedId: string;
  jobId: string;
}

export const pins: Table<PinRow, "pinnedId" | "jobId"> = {
  name: "pins",
  key: ["pinnedId", "jobId"],
  narrow: true,
  columns: { pinnedId: "text", jobId: "text" },
};

export const coreTables: AnyTable[] = [
  events,
  executions,
  journal,
  logs,
  jobs,
  gates,
  nodes,
  identities,
  marks,
  triggers,
  pins,
];
