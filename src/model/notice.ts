import type { FlowKey, Labels } from "./execution.ts";
import type { State } from "./states.ts";
import type { Data } from "./value.ts";

export const ALERT_KINDS = [
  "TRIGGER_FAILING",
  "TRIGGER_RECOVERED",
  "EVENT_MISSING",
  "QUEUE_STUCK",
  "MANUAL_RUN",
] as const;

export type AlertKind = (typeof ALERT_KINDS)[number];

/** The state that an execution has reached, or a kind of alert. */
export type Topic = State | AlertKind;

/** Something that happened inside the service, and that triggers may listen for. */
export interface Notice {
  topic: Topic;
  /** The flow that it is about. */
  flow: FlowKey;
  at: number;
  data: Data;
}

/** The data of a notice that an execution has reached a state. */
export interface ExecutionNews extends Data {
  executionId: string;
  namespace: string;
  flowId: string;
  flowRevision: number;
  state: State;
  startDate: string;
  labels: Labels;
  /** The flow's outputs, once it has ended. */
  outputs?: Data;
  taskOutputs?: Data;
  inputs?: Data;
  /** The states of the attempts of those task runs that had several. */
  retriedStates: State[];
  /** The task run that is paused, which tells one pause from the next. */
  pausedAt?: string;
  /** The files named here that the execution may hand on. */
  files: string[];
  /** The flows whose executions led to this news, oldest first. */
  causes: FlowKey[];
}
