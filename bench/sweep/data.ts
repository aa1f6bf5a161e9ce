import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BenchFlow, webhook } from "../support/service.ts";

export interface Shipment {
  id: number;
  city: string;
  weight: number;
  note: string;
}

export interface Payload {
  rows: Shipment[];
  /** One array. */
  json: string;
  /** A row to a line, which is Ion too. */
  lines: string;
  csv: string;
}

const ROW_BYTES = 200;
const CITIES = ["Zürich", "Porto", "Kraków", "Osaka", "Quito"];
const payloads = new Map<number, Payload>();

export const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

export const freshName = (): string => `n${randomUUID().slice(0, 13)}`;

export function shipments(count: number): Shipment[] {
  const note = 'Leave it by the "side" door. '.repeat(5).slice(0, 138);
  return times(count, (id) => ({ id, city: CITIES[id % CITIES.length] ?? "", weight: (id % 977) / 4, note }));
}

/** About so many bytes, in each form. */
export function payloadOf(bytes: number): Payload {
  const known = payloads.get(bytes);
  if (known) return known;
  const rows = shipments(bytes / ROW_BYTES);
  const csvLines = rows.map(
    ({ id, city, weight, note }) => `${id},${city},${weight},"${note.replaceAll('"', '""')}"\n`,
  );
  const payload = {
    rows,
    json: JSON.stringify(rows),
    lines: rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
    csv: `id,city,weight,note\n${csvLines.join("")}`,
  };
  payloads.set(bytes, payload);
  return payload;
}

export function step(id: string, format = "ok"): object {
  return { id, type: "core.debug.Return", format };
}

/** Each reads the output of the one before. */
export function chain(length: number): object[] {
  return times(length, (index) => step(`step${index}`, index > 0 ? `{{ outputs.step${index - 1}.value }}` : "ok"));
}

/** The flows that only stand by, in ten namespaces. Half have a webhook, and half a schedule that is seldom due. */
export function bystanders(count: number): BenchFlow[] {
  const leapDay = { id: "leap", type: "core.trigger.Schedule", cron: "0 3 29 2 *" };
  return times(count, (index) => ({
    id: `bystander${index}`,
    namespace: `depot.team${index % 10}`,
    triggers: [index % 2 === 0 ? webhook({ key: `key-of-bystander-${index}` }) : leapDay],
    tasks: chain(2),
  }));
}

export async function tempFolder(): Promise<AsyncDisposable & { path: string }> {
  const path = await mkdtemp(join(tmpdir(), "tripline-sweep-"));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true }) };
}
