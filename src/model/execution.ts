import type { FinalState, State } from "./states.ts";
import type { Data } from "./value.ts";

/** `namespace/id`: how a flow is named everywhere inside the service. */
export type FlowKey = string;

export function flowKey(namespace: string, id: string): FlowKey {
  return `${namespace}/${id}`;
}

export function splitFlowKey(key: FlowKey): { namespace: string; flowId: string } {
  const slash = key.indexOf("/");
  return { namespace: key.slice(0, slash), flowId: key.slice(slash + 1) };
}

export type Labels = Record<string, string>;

/** The task run that started a subflow. */
export interface ParentLink {
  executionId: string;
  flow: FlowKey;
  revision: number;
  /** The name under which the parent waits for the result. Absent when it does not wait. */
  signal?: string;
  /** The flow's ancestors that hold gates while they wait for it. */
  waitingFlows: FlowKey[];
  depth: number;
}

/** What an execution is given at its start, besides its event. */
export interface Particulars {
  inputs?: Data;
  labels?: Labels;
  parent?: ParentLink;
  /** The execution that this one replays or retries. */
  originalId?: string;
  /** Files from outside this execution that it may read. */
  grantedFiles?: string[];
  /** The person or token that started it. */
  startedBy?: string;
}

export interface Attempt {
  startedAt: number;
  endedAt?: number;
  state: "RUNNING" | FinalState;
  error?: string;
}

export interface TaskRun {
  /** The same on every attempt and after a crash, so tasks can use it as an idempotency key. */
  id: string;
  taskId: string;
  /** Task runs are numbered as they start. */
  order: number;
  parentId?: string;
  /** The items of the loops around it, outermost first: the keys under which its outputs are read. */
  loopValues?: string[];
  /** The loop item and its position, for a direct child of a loop. */
  value?: string;
  iteration?: number;
  state: State;
  startedAt: number;
  endedAt?: number;
  attempts: Attempt[];
  outputs?: Data;
}

export interface RetryPolicy {
  type: "constant" | "exponential" | "random";
  /** Counts the first try. */
  maxAttempts?: number;
  maxDuration?: number;
  warningOnRetry: boolean;
  behavior: "RETRY_FAILED_TASK" | "CREATE_NEW_EXECUTION";
  /** The first wait; for `random`, the shortest. */
  interval: number;
  maxInterval?: number;
  delayFactor?: number;
}

/** When to try again after attempt number `attempts` failed at `now`, or undefined when the policy is used up. */
export function nextAttemptAt(
  policy: RetryPolicy,
  { attempts, firstStartedAt, now }: { attempts: number; firstStartedAt: number; now: number },
): number | undefined {
  if (attempts >= (policy.maxAttempts ?? Infinity)) return undefined;
  const time = now + retryDelay(policy, attempts);
  return time > firstStartedAt + (policy.maxDuration ?? Infinity) ? undefined : time;
}

function retryDelay(
  { type, interval, maxInterval = interval, delayFactor = 2 }: RetryPolicy,
  attempts: number,
): number {
  switch (type) {
    case "constant":
      return interval;
    case "exponential":
      return Math.round(Math.min(maxInterval, interval * delayFactor ** (attempts - 1)));
    case "random":
      return interval + Math.floor(Math.random() * (maxInterval - interval));
  }
}
