// A file in --storage that says whose it is. Pruning removes the files of every execution that its store does not
// know, so two stores must never share one place.
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { describeError, TriplineError } from "../model/problem.ts";
import { readFact } from "../store/facts.ts";
import type { FileStorage } from "../store/files/storage.ts";
import type { Store } from "../store/store.ts";

const MARKER = "tripline.txt";
const NOTICE = "Tripline keeps the files of executions and events here.\n";

/** A store that has claimed a place before and now finds no marker is looking elsewhere, or at a bare mount point. */
export async function claimStorage(storage: FileStorage, address: string, store: Store): Promise<void> {
  const hasClaimed = (await readFact(store.read, "installationId")) !== undefined;
  if (hasClaimed) await requireMarker(storage, address);
  const owner = await ownerOf(storage, address);
  // Read again, since a node that started in the same moment may just have claimed it for this store.
  if (owner && owner !== (await readFact(store.read, "installationId"))) throw anothersStorage(address);

  // The marker comes first, so that a crash in between leaves no store that refuses its own storage.
  if (!hasClaimed) await markStorage(storage, address);
  await store.commit({ kind: "noteFact", name: "installationId", value: randomUUID(), existing: "keep" });
  await writeMarker(storage, address, `${NOTICE}Installation: ${await readFact(store.read, "installationId")}\n`);
}

export async function requireMarker(storage: FileStorage, address: string): Promise<void> {
  if ((await readMarker(storage, address)) !== undefined) return;
  throw new TriplineError("storage.not-ours", {
    problem: `This store does not keep its files in ${address}, which has no ${MARKER}.`,
    fix: `Give the same --storage as before, and check that a folder is mounted. To move it, copy all that it holds. If its files are gone for good, put an empty ${MARKER} there.`,
  });
}

/** The id of the store that has claimed the place, if one has. */
export async function ownerOf(storage: FileStorage, address: string): Promise<string | undefined> {
  return /^Installation: (\S+)/m.exec((await readMarker(storage, address)) ?? "")?.[1];
}

/** Leaves the place for the next service that starts to claim, unless one has already. */
export async function markStorage(storage: FileStorage, address: string): Promise<void> {
  if (!(await ownerOf(storage, address))) await releaseStorage(storage, address);
}

export function releaseStorage(storage: FileStorage, address: string): Promise<void> {
  return writeMarker(storage, address, NOTICE);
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
    fix: `Give this one its own folder or prefix as --storage. If the other is gone for good, empty ${MARKER} there.`,
  });
}
