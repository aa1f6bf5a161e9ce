import type { Flow } from "../../flow/compiled.ts";
import { triggerVariables } from "../../flow/new-execution.ts";
import { triggerOf } from "../../intake/bound-trigger.ts";
import {
  attemptCount,
  type FlowKey,
  type Labels,
  type Particulars,
  splitFlowKey,
  type TaskRun,
} from "../../model/execution.ts";
import { parseJson } from "../../model/json.ts";
import { type Masker, maskValue } from "../../model/masking.ts";
import { TriplineError } from "../../model/problem.ts";
import type { State } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import { sealedSecretsIn } from "../../store/journal-keys.ts";
import { findEvent } from "../../store/queries/events.ts";
import { type BriefExecution, readJournal, taskRunsOf } from "../../store/queries/executions.ts";
import type { ExecutionRow } from "../../store/schema.ts";
import { iso } from "../fields.ts";
import { withoutSealed } from "../masks.ts";
import type { Context } from "../operation.ts";
import type { Service } from "../service.ts";
import type { ExecutionView, Progress, TaskRunView } from "./shapes.ts";

export type Viewer = Pick<Context, "service" | "mask" | "origin">;

export function particularsOf(row: BriefExecution): Particulars {
  return parseJson(row.particulars ?? "{}") as Particulars;
}

export function labelsView(labels: Labels | undefined, { mask }: Masker): ExecutionView["labels"] {
  return Object.entries(labels ?? {}).map(([key, value]) => ({ key: mask(key), value: mask(value) }));
}

/** Kestra's full name for a type. A plugin's type has only the one. */
export function fullType(type: string): string {
  return /^(core|aws|azure|minio|fs|kafka)\./.test(type) ? `io.kestra.plugin.${type}` : type;
}

/** History stays readable when its revision no longer loads, as after its plugin was removed. */
export async function revisionIfLoadable(
  { flows }: Service,
  row: { flow: FlowKey; revision: number },
): Promise<Flow | undefined> {
  try {
    return await flows.revision(row.flow, row.revision);
  } catch (error) {
    if (error instanceof TriplineError && error.kind !== "unavailable") return undefined;
    throw error;
  }
}

/** Without its inputs, outputs, task runs and the trigger's variables. */
export async function briefView(viewer: Viewer, row: BriefExecution): Promise<ExecutionView> {
  const { service, origin } = viewer;
  const { labels, startedBy, originalId, parent } = particularsOf(row);
  const trigger = row.triggerId === null ? undefined : triggerOf(await revisionIfLoadable(service, row), row.triggerId);
  return {
    id: row.id,
    tenantId: "main",
    ...splitFlowKey(row.flow),
    flowRevision: row.revision,
    state: progressOf(row, service.host.clock.now()),
    labels: labelsView(labels, withoutSealed(service, row.particulars ?? "", [row.flow], viewer)),
    trigger: row.triggerId === null ? undefined : { id: row.triggerId, type: fullType(trigger?.definition.type ?? "") },
    eventId: row.eventId ?? undefined,
    startedBy,
    originalId: originalId ?? row.id,
    parentId: parent?.executionId,
    url: `${origin}/executions/${row.id}`,
  };
}

/** With its task runs, and the masker for its values. */
async function withTaskRuns(
  viewer: Viewer,
  row: ExecutionRow,
  shown: (taskRun: TaskRun) => TaskRun,
): Promise<{ view: ExecutionView; masker: Masker }> {
  const { service } = viewer;
  const [brief, journal] = await Promise.all([
    briefView(viewer, { ...row, particulars: row.brief ?? row.particulars }),
    readJournal(service.store.read, row),
  ]);
  const sealed = [row.particulars, row.outputs, ...sealedSecretsIn((key) => journal[key])];
  const masker = withoutSealed(service, sealed.join(), [row.flow], viewer);
  const now = service.host.clock.now();
  const taskRunList = taskRunsOf(journal).map((taskRun) => taskRunView(row, shown(taskRun), masker, now));
  return { view: { ...brief, taskRunList }, masker };
}

/** How it is getting on, without the inputs, outputs and variables, which can be many megabytes. */
export async function progressView(viewer: Viewer, row: ExecutionRow): Promise<ExecutionView> {
  return (await withTaskRuns(viewer, row, (taskRun) => ({ ...taskRun, outputs: undefined }))).view;
}

export async function fullView(viewer: Viewer, row: ExecutionRow): Promise<ExecutionView> {
  const particulars = particularsOf(row);
  const [{ view, masker }, variables] = await Promise.all([
    withTaskRuns(viewer, row, (taskRun) => taskRun),
    variablesOf(viewer.service, row),
  ]);
  // A subflow and a test have variables though no trigger started them.
  const given = variables ?? particulars.trigger;
  const trigger = view.trigger ?? (given && { id: "", type: "" });
  return {
    ...view,
    trigger: trigger && { ...trigger, variables: maskValue(given, masker) },
    inputs: maskValue(particulars.inputs, masker),
    outputs: row.outputs === null ? undefined : maskValue(parseJson(row.outputs) as Data, masker),
  };
}

async function variablesOf(service: Service, row: ExecutionRow): Promise<Data | undefined> {
  const event = row.eventId === null ? undefined : await findEvent(service.store.read, row.eventId);
  if (!event) return undefined;
  return triggerVariables(
    triggerOf(await revisionIfLoadable(service, row), row.triggerId),
    parseJson(event.data) as Data,
  );
}

function taskRunView(row: ExecutionRow, taskRun: TaskRun, masker: Masker, now: number): TaskRunView {
  const { id, taskId, parentId, value, iteration, attempts, retryAt, outputs } = taskRun;
  return {
    id,
    executionId: row.id,
    ...splitFlowKey(row.flow),
    taskId,
    parentTaskRunId: parentId,
    value: maskValue(value, masker),
    iteration,
    attempts: attempts.map((attempt) => ({ state: progressOf(attempt, now), error: maskValue(attempt.error, masker) })),
    attemptCount: attemptCount(taskRun),
    retryDate: iso(retryAt),
    outputs: maskValue(outputs, masker),
    state: progressOf(taskRun, now),
  };
}

interface Timed {
  state: State;
  createdAt?: number;
  startedAt: number | null;
  endedAt?: number | null;
}

/** Only these three times are stored, so the history has no other steps. */
function progressOf({ state, startedAt, createdAt = startedAt ?? 0, endedAt }: Timed, now: number): Progress {
  const histories: Progress["histories"] = [{ state: "CREATED", date: iso(createdAt) }];
  if (startedAt !== null && state !== "SKIPPED") histories.push({ state: "RUNNING", date: iso(startedAt) });
  if (histories.at(-1)?.state !== state) histories.push({ state, date: iso(endedAt ?? startedAt ?? createdAt) });
  const seconds = Math.max(0, (endedAt ?? now) - createdAt) / 1000;
  return { current: state, histories, startDate: iso(createdAt), endDate: iso(endedAt), duration: `PT${seconds}S` };
}
