import type { RunningJob } from "../../jobs/running-job.ts";
import { findBatchQueue, frontOfQueue, membersIn, type Place, type Stretch } from "../../store/batches/queries.ts";
import type { BatchQueueRow } from "../../store/batches/tables.ts";
import type { Change } from "../../store/rules/index.ts";
import { triggerOf } from "../bound-trigger.ts";
import { originOf } from "../cursors/backfill-executions.ts";
import { handOver } from "../cursors/settle.ts";
import type { IntakeParts } from "../parts.ts";
import { type ClosedBatch, closingOf, findCompletion, type Gathering } from "./closing.ts";
import { type Cut, firstCut } from "./cut.ts";

/** In a flood, one commit closes several batches: up to this many, or until they hold this many events. */
const BATCHES_AT_ONCE = 100;
const EVENTS_AT_ONCE = 10_000;

/** The job that cuts batches off one queue, for as long as events wait in it. */
export async function runBatchJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  while (!job.interruption) {
    const queue = await findBatchQueue(parts.store.read, job.id);
    if (!queue) return job.end();
    const gathering = await gatheringOf(parts, queue);
    const { size } = gathering.batching;
    const count = Math.max(size, Math.min(size * BATCHES_AT_ONCE, EVENTS_AT_ONCE));
    const places = await frontOfQueue(parts.store.read, queue, count);

    const [closing, ...more] = await closingsAtFront(gathering, job, places);
    if (!closing) return job.sleep(cutOf(gathering, places).dueAt, { payload: checkpoint(gathering, places) });
    await job.commit(closing, more);
  }
  return job.sleep(0);
}

/** The newest rules apply to events that are already waiting. Those of a removed trigger finish under their own. */
async function gatheringOf(parts: IntakeParts, queue: BatchQueueRow): Promise<Gathering> {
  const current = parts.flows.current(queue.flow);
  const isCurrent = current && triggerOf(current, queue.triggerId)?.batch;
  const flow = isCurrent ? current : await parts.flows.revision(queue.flow, queue.revision);
  const trigger = triggerOf(flow, queue.triggerId);
  if (!trigger?.batch) throw new Error(`Revision ${queue.revision} of ${queue.flow} gathers no batches.`);
  return { parts, flow, trigger, batching: trigger.batch, key: queue.key, origin: originOf(queue) };
}

function cutOf({ parts: { host }, batching }: Gathering, places: Place[]): Cut {
  return firstCut(places, batching, { now: host.clock.now(), maxBytes: host.settings.maxValueSize });
}

async function closingsAtFront(gathering: Gathering, job: RunningJob, places: Place[]): Promise<Change[]> {
  const closings: Change[] = [];
  let left = places;
  let bytes = 0;
  // What was read may end in the middle of a later batch, so only the first is closed for running out of time there.
  while (left.length > 0 && bytes < gathering.parts.host.settings.maxValueSize) {
    const cut = cutOf(gathering, left);
    if (closings.length > 0 && cut.count === left.length && cut.closedBy !== "size") break;
    const batch = await closedBatch(gathering, job, left, cut);
    if (!batch) break;
    const closing = await closingOf(gathering, batch);
    closings.push(closing, ...handOver(gathering.flow, gathering.trigger, batch.members, closing));
    bytes += closing.event?.data.length ?? 0;
    left = left.slice(batch.stretch.last - batch.stretch.first + 1);
  }
  return closings;
}

async function closedBatch(
  gathering: Gathering,
  job: RunningJob,
  places: Place[],
  { count, closedBy }: Cut,
): Promise<ClosedBatch | undefined> {
  const { until } = gathering.batching;
  if (!closedBy && !until) return undefined;
  const stretch = stretchOf(job.id, places.slice(0, count));
  const members = await membersIn(gathering.parts.store.read, stretch);
  const { last, error } = until ? await findCompletion(gathering, members, checkedPlace(gathering, job, places)) : {};
  if (last) {
    const complete = members.filter(({ place }) => place <= last.place);
    return {
      stretch: stretchOf(job.id, places.slice(0, last.place - stretch.first + 1)),
      members: complete,
      closedBy: "until",
    };
  }
  if (!closedBy) return undefined;

  const batch: ClosedBatch = { stretch, members, closedBy: closedBy === "bytes" ? "size" : closedBy };
  if (!until || closedBy === "size") return batch;
  const cause = closedBy === "bytes" ? "it grew past --max-value-size" : `${closedBy} ran out`;
  return { ...batch, incomplete: `${cause} before \`until\` held.${error ? ` ${error}` : ""}` };
}

function stretchOf(queue: string, places: Place[]): Stretch {
  const last = places.at(-1);
  return { queue, first: places[0]?.place ?? 0, last: last?.place ?? 0, lastRow: last?.row ?? 0 };
}

// `until` is asked once for each event that joins. The job remembers how far it got, for this batch and revision.
const batchName = ({ flow }: Gathering, [first]: Place[]): string =>
  `${flow.revision} ${first?.place} ${first?.joinedAt}`;

function checkpoint(gathering: Gathering, places: Place[]): string {
  return JSON.stringify({ [batchName(gathering, places)]: places.at(-1)?.place });
}

function checkedPlace(gathering: Gathering, job: RunningJob, places: Place[]): number {
  return JSON.parse(job.claimed.payload ?? "{}")[batchName(gathering, places)] ?? -1;
}
