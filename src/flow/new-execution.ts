import { BATCH_JSON_START, batchHead, type ClosedBy, isBatch } from "../model/batch.ts";
import type { Labels, NewExecution, Particulars, TaskRun } from "../model/execution.ts";
import { parseFileUri } from "../model/file-uri.ts";
import { newId } from "../model/ids.ts";
import { parseJson, toJson } from "../model/json.ts";
import { andThen } from "../model/maybe.ts";
import type { FinalState } from "../model/states.ts";
import type { Scope } from "../model/template.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import type { Flow, Trigger } from "./compiled.ts";
import { withNames } from "./config/plan.ts";
import { gatesFor } from "./gates.ts";

export interface ExecutionRequest {
  flow: Flow;
  scope: Scope;
  now: number;
  trigger?: Trigger;
  /** For an execution whose files were stored before it. */
  id?: string;
  /** `inputs` as given, and `labels` besides the flow's own. */
  particulars?: Particulars;
  /** The inputs are those of an earlier execution. Parsing them again could change them. */
  inputsAreChecked?: boolean;
  startAt?: number;
  /** The execution that this one retries. */
  takesGatesOf?: string;
}

export interface PlannedExecution {
  execution: NewExecution;
  labels: Labels | undefined;
}

/** What the runner tells the rest of the service about an execution. */
export interface ExecutionFacts {
  readonly id: string;
  readonly flow: Flow;
  readonly trigger: Trigger | undefined;
  readonly eventId: string | undefined;
  readonly triggerVariables: Data | undefined;
  readonly createdAt: number;
  readonly particulars: Particulars;
  /** What templates see as `outputs`, to show to other flows: SECRET values are masked. */
  readonly taskOutputs: Data;
  allTaskRuns(): TaskRun[];
}

export interface Ending {
  state: FinalState;
  outputs?: Data;
}

/** Every execution is made here, whatever starts it. Throws a TriplineError if its inputs are not valid. */
export function planExecution(request: ExecutionRequest): MaybePromise<PlannedExecution> {
  const { flow, scope, now, trigger, particulars: given, startAt, takesGatesOf } = request;
  const resolving = request.inputsAreChecked ? given?.inputs : flow.resolveInputs(given?.inputs, scope);
  return andThen(resolving, (inputs) => {
    const labels = given?.labels ? { ...flow.labels, ...given.labels } : flow.labels;
    const execution: NewExecution = { id: request.id ?? newId(now), revision: flow.revision, createdAt: now };
    if (given || inputs || labels) execution.particulars = toJson({ ...given, inputs, labels });
    if (startAt !== undefined) execution.startAt = startAt;
    if (given?.grantedFiles) execution.pins = ownersOf(given.grantedFiles);
    if (takesGatesOf) return { execution: { ...execution, takesGatesOf }, labels };

    const keyScope = (): Scope =>
      withNames(scope, { inputs, labels, ...(given?.trigger && { trigger: given.trigger }) });
    return andThen(gatesFor(flow, trigger, keyScope), (gates) => {
      if (gates.length > 0) execution.gates = gates;
      return { execution, labels };
    });
  });
}

/** The ids of the executions and events that own these granted files. */
export function ownersOf(grantedFiles: string[]): string[] {
  return [...new Set(grantedFiles.map((grant) => parseFileUri(grant)?.id ?? grant))];
}

/** What an execution's templates see as `trigger`, given the stored data of its event. */
export function triggerVariables(trigger: Trigger | undefined, data: Data): Data {
  if (isBatch(data)) {
    const events = data.events.map((event) => eventVariables(trigger, event));
    return batchVariables(data.$batch.key, data.$batch.closedBy, events);
  }
  const variables = eventVariables(trigger, data);
  // The flow is written for batches, so an event that is replayed alone makes a batch of one.
  return trigger?.batch ? batchVariables("", "replay", [variables]) : variables;
}

/** The same from JSON. A batch can be large, so its events are parsed only if they are read. */
export function storedTriggerVariables(trigger: Trigger | undefined, json: string): Data {
  const parsed = (): Data => triggerVariables(trigger, parseJson(json) as Data);
  if (!json.startsWith(BATCH_JSON_START)) return parsed();
  const { key, closedBy, eventIds } = batchHead(json);
  let events: Data[string] | undefined;
  return {
    get events() {
      events ??= parsed().events;
      return events;
    },
    key,
    closedBy,
    count: eventIds.length,
  };
}

export function batchVariables(key: string, closedBy: ClosedBy, events: Data[]): Data {
  return { events, key, closedBy, count: events.length };
}

/** One event, as templates see it. */
export function eventVariables(trigger: Trigger | undefined, data: Data): Data {
  return trigger?.definition.variables?.(data) ?? data;
}
