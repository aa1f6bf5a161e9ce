import type { GateRequest } from "./gates.ts";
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
  /** The name under which the parent waits for the result. Absent when it does not wait. */
  signal?: string;
  /** The flows of the ancestors that hold their gates while they wait for it. */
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
  /** What templates see as `trigger` when there is no event. */
  trigger?: Data;
  /** The executions that failed before this one under a retry policy that makes new ones. */
  retried?: { attempts: number; firstStartedAt: number };
  /** What it may read besides its own files and its event's: URIs, or ids that stand for all of an owner's files. */
  grantedFiles?: string[];
  /** The flows whose executions led to this one through Flow triggers and subflows. None of them is triggered by it. */
  causes?: FlowKey[];
  /** The person or token that started it. */
  startedBy?: string;
}

export interface NewExecution {
  id: string;
  revision: number;
  createdAt: number;
  /** JSON of `Particulars`. */
  particulars?: string;
  gates?: GateRequest[];
  /** An execution that ends in the same commit. This one takes over its gates, and so its place in every queue. */
  takesGatesOf?: string;
  /** Lower goes first, and 0 is live work. */
  priority?: number;
  startAt?: number;
  /** Other executions and events whose files it reads. */
  pins?: string[];
  /** The committing node has a worker ready, and runs it from memory if no gate stops it. */
  claim?: boolean;
}

/** An order to end an execution without running any more of it. */
export interface Stop {
  state: FinalState;
  reason: string;
}

export interface Attempt {
  startedAt: number;
  endedAt?: number;
  state: "RUNNING" | FinalState;
  error?: string;
  /** How a container's own work ended, once its `errors` and `finally` have begun. A replay goes straight to those. */
  reached?: FinalState;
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
  /** Names the isolated branch, if any, outside which its outputs cannot be read. */
  isolatedIn?: string;
  /** The loop item and its position, for a direct child of a loop. */
  value?: string;
  iteration?: number;
  state: State;
  startedAt: number;
  endedAt?: number;
  /** The latest ones. `attemptCount` counts all. */
  attempts: Attempt[];
  attemptsDropped?: number;
  /** These do not count against `retry`. */
  attemptsBeforeRestart?: number;
  /** When the first attempt that counts against `retry` began. Set once that one has failed. */
  firstTriedAt?: number;
  /** When the next attempt is due, while the state is RETRYING. */
  retryAt?: number;
  outputs?: Data;
  /** Further ids under which templates read its outputs. */
  outputAliases?: string[];
}

/** A task run is stored whole at each attempt, so a `retry` with no limit must not make it grow for ever. */
const ATTEMPTS_KEPT = 100;

export function addAttempt(taskRun: TaskRun, attempt: Attempt): void {
  if (taskRun.attempts.push(attempt) <= ATTEMPTS_KEPT) return;
  taskRun.attempts.shift();
  taskRun.attemptsDropped = (taskRun.attemptsDropped ?? 0) + 1;
}

/** Including one that is under way. */
export function attemptCount({ attempts, attemptsDropped = 0 }: TaskRun): number {
  return attempts.length + attemptsDropped;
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
