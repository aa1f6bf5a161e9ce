import { toJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import { RESTARTABLE } from "../model/states.ts";
import { findEvent } from "../store/queries/events.ts";
import { readJournal } from "../store/queries/executions.ts";
import type { Restart } from "../store/rules/restart.ts";
import type { ExecutionRow } from "../store/schema.ts";
import { reopening } from "./cursors/settle.ts";
import type { IntakeParts } from "./parts.ts";
import { planAgain } from "./regating.ts";
import { rewindJournal } from "./rewind.ts";
import { refuseDisabled } from "./starts.ts";

/** Has an execution go on from the task that failed, under the same id. It queues at the flow's gates again. */
export async function restartExecution(
  parts: IntakeParts,
  row: ExecutionRow,
  by: string,
  revision = row.revision,
): Promise<void> {
  const { flows, store, host } = parts;
  const { id, endedAt } = row;
  if (!RESTARTABLE.includes(row.state) || endedAt === null) throw notRestartable(id, `it is ${row.state}`);
  const ranOn = await flows.revision(row.flow, row.revision);
  const goesOn = await flows.revision(row.flow, revision);
  // Limits are always those of today.
  const flow = flows.current(row.flow) ?? goesOn;
  refuseDisabled(flow);
  parts.checkRoom();

  const now = host.clock.now();
  const event = row.eventId === null ? undefined : await findEvent(store.read, row.eventId);
  if (row.eventId !== null && !event) {
    throw notRestartable(id, `its event ${row.eventId} is no longer kept`, "Have the source send the event again.");
  }
  const { gates = [] } = await planAgain(parts, flow, { ...row, eventData: event?.data ?? null });

  const journal = rewindJournal(ranOn, await readJournal(store.read, row), now);
  const restart: Restart = {
    kind: "restart",
    flow: row.flow,
    id,
    endedAt,
    revision,
    entries: Object.entries(journal).map(([key, entry]) => ({ key, value: toJson(entry) })),
    gates,
    line: { time: now, level: "INFO", message: `Restarted by ${by}, on revision ${revision}.` },
  };
  const restarted = await store.commit(restart, { alongside: reopening(flow, event, id) });
  if (!restarted) throw notRestartable(id, "someone has just restarted it");
}

const WHICH_CAN = `Only one that is ${RESTARTABLE.join(" or ")} can. Replay runs any execution again from its start.`;

function notRestartable(id: string, why: string, fix = WHICH_CAN): TriplineError {
  return new TriplineError("execution.not-restartable", {
    kind: "conflict",
    problem: `Execution ${id} cannot be restarted: ${why}.`,
    fix,
  });
}
