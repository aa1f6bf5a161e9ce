import type { FileOwner } from "../model/file-uri.ts";
import { firstIdAt } from "../model/ids.ts";
import type { Reader } from "../store/dialect.ts";
import { type FileStorage, isShelf, OWNER_KINDS, ownerFolder, SHELF_WIDTH } from "../store/files/storage.ts";
import type { RunningJob } from "./running-job.ts";

/** One at a time, a bucket's round trips would let files pile up faster than they go. */
const OWNERS_AT_ONCE = 16;

/** Goes by the folders, not the rows, and so also finds the files of an event that was never stored. */
export async function pruneFiles(read: Reader, storage: FileStorage, job: RunningJob, cutoff: number): Promise<void> {
  const before = firstIdAt(cutoff);
  const lastShelf = before.slice(0, SHELF_WIDTH);

  async function pruneShelf(kind: FileOwner["kind"], shelf: string): Promise<void> {
    const owners = await Array.fromAsync(storage.folders(`${kind}/${shelf}`));
    if (owners.length === 0 && shelf < lastShelf) return storage.removeFolder(`${kind}/${shelf}`);

    const old = owners.filter((id) => id.startsWith(shelf) && id < before).map((id) => ({ id }));
    for (let first = 0; first < old.length && !job.interruption; first += OWNERS_AT_ONCE) {
      const some = old.slice(first, first + OWNERS_AT_ONCE);
      const kept = await read.queryEach<{ id: string }>(`SELECT id FROM ${kind} WHERE id = :id`, some);
      const gone = some.filter(({ id }) => !kept.some((row) => row.id === id));
      await Promise.all(gone.map(({ id }) => storage.removeFolder(ownerFolder({ kind, id }))));
    }
  }

  for (const kind of OWNER_KINDS) {
    for await (const shelf of storage.folders(kind)) {
      if (shelf > lastShelf || job.interruption) break;
      // --storage may name a place that also holds folders of the user's own.
      if (isShelf(shelf)) await pruneShelf(kind, shelf);
    }
  }
}
