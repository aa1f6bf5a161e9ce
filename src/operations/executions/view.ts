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
import { isRefusal } from "../../model/problem.ts";
import type { State } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import { type JournalEntries, sealedSecretsIn } from "../../store/journal-keys.ts";
import { findEvents } from "../../store/queries/events.ts";
import { type BriefExecution, readJournal, readJournals, taskRunsOf } from "../../store/queries/executions.ts";
import type { EventRow, ExecutionRow } from "../../store/schema.ts";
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
    if (isRefusal(error)) return undefined;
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

/** Also hides the SECRET values that this execution was given or has made. */
export function maskerOf(viewer: Viewer, row: ExecutionRow, journal: JournalEntries): Masker {
  const sealed = [row.particulars, row.outputs, ...sealedSecretsIn((key) => journal[key])];
  return withoutSealed(viewer.service, sealed.join(), [row.flow], viewer);
}

/** With its task runs, and the masker for its values. */
async function withTaskRuns(
  viewer: Viewer,
  row: ExecutionRow,
  journal: JournalEntries,
  shown: (taskRun: TaskRun) => TaskRun,
): Promise<{ view: ExecutionView; masker: Masker }> {
  const { service } = viewer;
  const brief = await briefView(viewer, { ...row, particulars: row.brief ?? row.particulars });
  const masker = maskerOf(viewer, row, journal);
  const now = service.host.clock.now();
  const taskRunList = taskRunsOf(journal).map((taskRun) => taskRunView(row, shown(taskRun), masker, now));
  return { view: { ...brief, taskRunList }, masker };
}

/** How it is getting on, without the inputs, outputs and variables, which can be many megabytes. */
export async function progressView(viewer: Viewer, row: ExecutionRow): Promise<ExecutionView> {
  const journal = await readJournal(viewer.service.store.read, row);
  return (await withTaskRuns(viewer, row, journal, (taskRun) => ({ ...taskRun, outputs: undefined }))).view;
}

export async function fullView(viewer: Viewer, row: ExecutionRow): Promise<ExecutionView> {
  const [view] = await fullViews(viewer, [row]);
  return view as ExecutionView;
}

/** Reads the store twice, however many rows there are. */
export async function fullViews(viewer: Viewer, rows: ExecutionRow[]): Promise<ExecutionView[]> {
  const { read } = viewer.service.store;
  const eventIds = rows.flatMap(({ eventId }) => eventId ?? []);
  const [journals, events] = await Promise.all([readJournals(read, rows), findEvents(read, eventIds)]);
  const eventOf = ({ eventId }: ExecutionRow): EventRow | undefined => events.find(({ id }) => id === eventId);
  return Promise.all(rows.map((row, index) => viewOf(viewer, row, journals[index] ?? {}, eventOf(row))));
}

async function viewOf(
  viewer: Viewer,
  row: ExecutionRow,
  journal: JournalEntries,
  event: EventRow | undefined,
): Promise<ExecutionView> {
  const particulars = particularsOf(row);
  const { view, masker } = await withTaskRuns(viewer, row, journal, (taskRun) => taskRun);
  const variables = event && (await variablesOf(viewer.service, row, event));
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

async function variablesOf(service: Service, row: ExecutionRow, event: EventRow): Promise<Data | undefined> {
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
