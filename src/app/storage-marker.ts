// A file in --storage that says whose it is. Pruning removes the files of every execution that its store does not
// know, so two stores must never share one place.
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { describeError, TriplineError } from "../model/problem.ts";
import { readFact } from "../store/facts.ts";
import type { FileStorage } from "../store/files/storage.ts";
import { countNodes } from "../store/queries/cluster.ts";
import type { Store } from "../store/store.ts";

const MARKER = "tripline.txt";
const NOTICE = "Tripline keeps the files of executions and events here.\n";

/** Every node does this before it joins, so a node that finds others but no marker is looking elsewhere. */
export async function claimStorage(storage: FileStorage, address: string, store: Store): Promise<void> {
  const hasPeers = store.shared && (await countNodes(store.read)) > 0;
  const found = await (hasPeers ? requireMarker : readMarker)(storage, address);
  await store.commit({ kind: "noteFact", name: "installationId", value: randomUUID(), existing: "keep" });
  const ours = `${NOTICE}Installation: ${await readFact(store.read, "installationId")}\n`;
  if (found !== undefined && found !== NOTICE && found !== ours) throw anothersStorage(address);
  await writeMarker(storage, address, ours);
}

export async function requireMarker(storage: FileStorage, address: string): Promise<string> {
  const found = await readMarker(storage, address);
  if (found !== undefined) return found;
  throw new TriplineError("cluster.other-storage", {
    problem: `The nodes of this database do not keep their files in ${address}, which has no ${MARKER}.`,
    fix: "Give every node the same --storage, and check that a folder is mounted. To move it, copy all that it holds.",
  });
}

/** Leaves the place for the next service that starts to claim, unless one has already. */
export async function markStorage(storage: FileStorage, address: string): Promise<void> {
  await writeMarker(storage, address, (await readMarker(storage, address)) ?? NOTICE);
}

async function writeMarker(storage: FileStorage, address: string, content: string): Promise<void> {
  await storage.write(MARKER, content).catch(unusable(address));
}

async function readMarker(storage: FileStorage, address: string): Promise<string | undefined> {
  const marker = await storage.open(MARKER).catch(unusable(address));
  return marker && text(marker.body);
}

function unusable(address: string): (cause: unknown) => never {
  return (cause) => {
    const problem = `Cannot keep files in --storage ${address}: ${describeError(cause)}`;
    throw new TriplineError("storage.cannot-open", { problem, cause });
  };
}

function anothersStorage(address: string): TriplineError {
  return new TriplineError("storage.in-use", {
    problem: `${address} holds the files of a Tripline with another store, and each would prune the other's.`,
    fix: `Give this one its own folder or prefix as --storage. If the other is gone for good, delete ${MARKER} there.`,
  });
}
