import type { Flow } from "../flow/compiled.ts";
import { planExecution } from "../flow/new-execution.ts";
import { FlowScope } from "../flow/scope.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import type { NewExecution, Particulars } from "../model/execution.ts";
import { parseJson } from "../model/json.ts";
import { isUnavailable } from "../model/problem.ts";
import { regatingTo } from "../store/gate-limits.ts";
import { EVENT_BYTES_AT_ONCE, firstWithin } from "../store/pages.ts";
import type { NewGates } from "../store/rules/limits.ts";
import type { ExecutionRow } from "../store/schema.ts";
import { triggerOf } from "./bound-trigger.ts";
import { yieldToLiveSlots } from "./cursors/backfill-executions.ts";
import type { IntakeParts } from "./parts.ts";
import { storedEventScope } from "./plan-stored-event.ts";

const AT_ONCE = 1000;

/**
 * Those that came under the new revision have its gates, unless they were put to sleep when the gates closed. Were they
 * gone through too, a flood could outrun the job and keep the gates closed.
 */
const NEEDS_GATES = `(SELECT revision FROM executions WHERE executions.id = jobs.id) < :revision
  OR (status = 'sleeping' AND epoch = 0 AND dueAt IS NULL)`;

interface Progress {
  /** The last id that was given its gates, and how many were. */
  after: string;
  done: number;
}

interface StoredExecution extends Pick<ExecutionRow, "id" | "revision" | "triggerId" | "particulars"> {
  eventData: string | null;
}

type LiveExecution = StoredExecution & { priority: number };

/** Plans a stored execution once more, to learn which gates it would have on this revision of its flow. */
export async function planAgain(parts: IntakeParts, flow: Flow, stored: StoredExecution): Promise<NewExecution> {
  const trigger = triggerOf(flow, stored.triggerId);
  const particulars = parseJson(stored.particulars ?? "{}") as Particulars;
  const scope = stored.eventData
    ? storedEventScope(parts, flow, trigger, stored.eventData)
    : new FlowScope(flow, parts.surroundings, () => particulars.trigger ?? {});
  const now = parts.host.clock.now();
  const { execution } = await planExecution({ flow, trigger, scope, now, particulars, inputsAreChecked: true });
  return execution;
}

/** The job that brings a flow's live executions under a limit or key that is new. Its gates are closed meanwhile. */
export async function runRegateJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const revision = await regatingTo(parts.store.read, job.flow);
  if (revision === undefined) return job.end();
  const flow = await parts.flows.revision(job.flow, revision);
  const progress: Record<number, Progress> = JSON.parse(job.claimed.payload ?? "{}");
  const { after, done } = progress[revision] ?? { after: "", done: 0 };

  const { live, areLast } = await liveExecutionsAfter(parts, flow, after);
  const executions: NewGates[] = [];
  for (const execution of live) executions.push(await newGatesOf(parts, flow, execution));
  const next: Progress = { after: live.at(-1)?.id ?? after, done: done + live.length };
  return job.sleep(0, {
    payload: JSON.stringify(areLast ? {} : { [revision]: next }),
    alongside: [{ kind: "regate", flow: flow.key, revision, executions, done, areLast }],
  });
}

async function liveExecutionsAfter(
  { store }: IntakeParts,
  flow: Flow,
  after: string,
): Promise<{ live: LiveExecution[]; areLast: boolean }> {
  const hasKey = flow.concurrency?.key ?? flow.rateLimit?.key;
  const ofEvent = (value: string): string =>
    hasKey ? `(SELECT ${value} FROM events WHERE events.id = x.eventId)` : "NULL";
  const found = await store.read.query<{ id: string; priority: number; size: number }>(
    `SELECT x.id, live.priority,
       coalesce(octet_length(x.particulars), 0) + coalesce(${ofEvent("octet_length(data)")}, 0) AS size
     FROM (
       SELECT id, priority FROM jobs WHERE id > :after AND flow = :flow AND kind = 'execution' AND (${NEEDS_GATES})
       ORDER BY id LIMIT ${AT_ONCE}
     ) AS live JOIN executions x ON x.id = live.id ORDER BY x.id`,
    { after, flow: flow.key, revision: flow.revision },
  );
  const page = firstWithin(found, EVENT_BYTES_AT_ONCE);
  const live = await store.read.queryEach<LiveExecution>(
    `SELECT id, revision, triggerId, particulars, :priority AS priority, ${ofEvent("data")} AS eventData
     FROM executions x WHERE id = :id`,
    page,
  );
  return { live, areLast: page.length === found.length && found.length < AT_ONCE };
}

async function newGatesOf(parts: IntakeParts, flow: Flow, live: LiveExecution): Promise<NewGates> {
  const execution = await planAgain(parts, flow, live).catch((error: unknown) => {
    if (isUnavailable(error)) throw error;
    // It was accepted, so it must run. All whose key cannot be rendered count as one key.
    return planAgain(parts, withoutKeys(flow), live);
  });
  const trigger = triggerOf(flow, live.triggerId);
  if (trigger && live.priority > 0) yieldToLiveSlots(execution, flow, trigger);
  const { gates = [] } = execution;
  // `behavior` turns away what arrives, not what was accepted before.
  if (live.revision < flow.revision) for (const gate of gates) gate.whenFull = undefined;
  const { parent }: Particulars = JSON.parse(live.particulars ?? "{}");
  return { id: live.id, gates, mayNotWait: parent?.waitingFlows?.includes(flow.key) === true };
}

function withoutKeys(flow: Flow): Flow {
  const { concurrency, rateLimit } = flow;
  return {
    ...flow,
    concurrency: concurrency && { ...concurrency, key: undefined },
    rateLimit: rateLimit && { ...rateLimit, key: undefined },
  };
}
