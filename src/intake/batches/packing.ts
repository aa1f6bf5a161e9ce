import { parcelJson } from "../../model/batch.ts";
import type { Serial } from "../../model/event.ts";
import type { SourceEvent } from "../../plugin/trigger.ts";
import type { BatchTicket } from "../../store/batches/join.ts";
import type { AdmitParcels, Parcel } from "../../store/batches/parcels.ts";
import { MOST_IN_PARCEL } from "../../store/batches/tables.ts";
import type { SerialRun } from "../../store/serials.ts";
import type { BoundTrigger } from "../bound-trigger.ts";
import type { IntakeParts } from "../parts.ts";
import { identityKey, type PreparedEvent } from "../prepare.ts";

/** Fewer events, or fewer for each batch key, are cheap enough to keep a row each. */
const LEAST_TO_PACK = 64;
const LEAST_PER_KEY = 10;

interface Packable {
  id: string;
  data: string;
  serial: Serial;
  ticket: BatchTicket;
}

/** Whether these may be a flood that needs nothing stored but its data and its numbers. */
export function mayPack({ trigger }: BoundTrigger, events: SourceEvent[]): boolean {
  if (events.length < LEAST_TO_PACK || !trigger.batch || trigger.batch.until || trigger.dedupe) return false;
  const stream = events[0]?.serial?.stream;
  return events.every(({ serial, id, subject, marks, supersedes }, index) => {
    const isInOrder = serial && serial.stream === stream && serial.number > (events[index - 1]?.serial?.number ?? -1);
    return isInOrder && !id && !subject && !marks && !supersedes;
  });
}

/** The change that stores all that join a batch in parcels. Undefined if that would not pay. */
export function pack(
  { host, retention }: IntakeParts,
  bound: BoundTrigger,
  sources: SourceEvent[],
  prepared: PreparedEvent[],
): AdmitParcels | undefined {
  const packable: Packable[] = [];
  for (const [index, { event }] of prepared.entries()) {
    const serial = sources[index]?.serial;
    if (event.batch && serial) packable.push({ id: event.id, data: event.data, serial, ticket: event.batch });
  }
  const byKey = Map.groupBy(packable, ({ ticket }) => ticket.key);
  const [first, last] = [packable[0]?.serial, packable.at(-1)?.serial];
  if (!first || !last || packable.length < byKey.size * LEAST_PER_KEY) return undefined;

  const parcels = [...byKey.values()].flatMap(parcelsOf);
  const ids = parcels.map(({ id }) => id).sort();
  const span = {
    stream: identityKey(bound, first.stream),
    first: first.number,
    last: last.number,
    runs: JSON.stringify(runsOf(packable)),
    keepUntil: host.clock.now() + retention,
    firstParcel: ids[0] ?? "",
    lastParcel: ids.at(-1) ?? "",
  };
  return {
    kind: "admitParcels",
    flow: bound.flow.key,
    revision: bound.flow.revision,
    triggerId: bound.trigger.id,
    span,
    parcels,
  };
}

function parcelsOf(ofOneKey: Packable[]): Parcel[] {
  const parcels: Parcel[] = [];
  for (let start = 0; start < ofOneKey.length; start += MOST_IN_PARCEL) {
    const { id, ticket } = ofOneKey[start] as Packable;
    const events = ofOneKey.slice(start, start + MOST_IN_PARCEL).map(({ data }) => data);
    parcels.push({ id, ticket, data: parcelJson(ticket.key, events), sizes: events.map(({ length }) => length) });
  }
  return parcels;
}

function runsOf(events: Packable[]): SerialRun[] {
  const runs: SerialRun[] = [];
  for (const { serial } of events) {
    const run = runs.at(-1);
    if (run?.[1] === serial.number - 1 && run[2] === serial.stamp) run[1] = serial.number;
    else runs.push([serial.number, serial.number, serial.stamp]);
  }
  return runs;
}
