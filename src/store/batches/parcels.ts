// A parcel is many events of a flood that wait for their batch in one row. It is listed as an event until the last of
// them is in a closed batch, which then is their record.
import type { FlowKey } from "../../model/execution.ts";
import { countEvent } from "../counts.ts";
import { type EventRow, events } from "../schema.ts";
import { areUntouched, type SerialSpan, serialSpans } from "../serials.ts";
import type { Work } from "../work.ts";
import { type BatchTicket, type Joiner, joinBatches } from "./join.ts";

export interface Parcel {
  id: string;
  /** From `parcelJson`. */
  data: string;
  /** The length of each event's data. */
  sizes: number[];
  ticket: BatchTicket;
}

export interface AdmitParcels {
  kind: "admitParcels";
  flow: FlowKey;
  revision: number;
  triggerId: string;
  /** Names every event in the parcels. */
  span: SerialSpan;
  parcels: Parcel[];
}

/** Gives false, and stores nothing, where an event may be a duplicate or is to be held. Each then needs its own look. */
export async function admitParcels(changes: AdmitParcels[], work: Work): Promise<boolean[]> {
  const accepted = await acceptable(changes, work);
  const joiners: Joiner[] = [];
  const rows: EventRow[] = [];
  for (const change of accepted) {
    const { flow, revision, triggerId } = change;
    work.triggers.noteEvent(change);
    for (const parcel of change.parcels) {
      const { id, data, sizes, ticket } = parcel;
      rows.push(rowOf(change, parcel, work.now));
      joiners.push({ flow, revision, triggerId, eventId: id, size: data.length, sizes, ticket });
      countEvent(work.counts, flow, "BATCHED", sizes.length);
    }
  }
  const spans = accepted.map(({ span }) => span);
  await work.transaction.insert(serialSpans, spans);
  await work.transaction.insert(events, rows);
  await joinBatches(joiners, work);
  return changes.map((change) => accepted.includes(change));
}

async function acceptable(changes: AdmitParcels[], { transaction, triggers }: Work): Promise<AdmitParcels[]> {
  const spans = changes.map(({ span }) => span);
  const [untouched] = await Promise.all([areUntouched(transaction, spans), triggers.load(changes)]);
  return changes.filter((change, index) => {
    const isFirstOfStream = spans.findIndex(({ stream }) => stream === change.span.stream) === index;
    return untouched[index] && isFirstOfStream && triggers.get(change).holdsBecause === null;
  });
}

function rowOf({ flow, revision, triggerId }: AdmitParcels, { id, data, sizes }: Parcel, receivedAt: number): EventRow {
  const reason = `It holds ${sizes.length} events that came together, and waits until all are in a batch.`;
  return {
    id,
    flow,
    revision,
    triggerId,
    receivedAt,
    outcome: "BATCHED",
    reason,
    executionId: null,
    subject: null,
    origin: null,
    data,
  };
}
