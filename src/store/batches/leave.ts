import type { BatchData } from "../../model/batch.ts";
import { parseJson, toJson } from "../../model/json.ts";
import { type EventRow, events } from "../schema.ts";
import type { Work } from "../work.ts";

/** Takes an event out of a closed batch that has not started. Gives the number of events left in it. */
export async function leaveClosedBatch(eventId: string, executionId: string, { transaction }: Work): Promise<number> {
  const [stored] = await transaction.query<Pick<EventRow, "id" | "data">>(
    "SELECT e.id, e.data FROM executions x JOIN events e ON e.id = x.eventId WHERE x.id = :executionId",
    { executionId },
  );
  if (!stored) return 0;
  const batch = parseJson(stored.data) as BatchData;
  const index = batch.$batch.eventIds.indexOf(eventId);
  if (index >= 0) {
    batch.$batch.eventIds.splice(index, 1);
    batch.events.splice(index, 1);
    await transaction.update(events, ["data"], [{ id: stored.id, data: toJson(batch) }]);
  }
  return batch.events.length;
}
