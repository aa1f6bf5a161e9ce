import { type FSWatcher, watch } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describeError } from "../../model/problem.ts";
import type { LoadResult } from "../load.ts";
import { isFlowFileName, type Listing, listFlowFiles } from "./listing.ts";

/** How long a file must stay as it is, there or gone, before it is believed. Editors save in several steps. */
export const SETTLE_MS = 300;

const FILES_BETWEEN_PAUSES = 20;

/** The flows folder as it last stood still. */
export class FlowFolder {
  /** By path below the folder. */
  readonly files = new Map<string, LoadResult>();
  /** By path below the folder, which is empty for the folder itself, with the reason. */
  unreadable: ReadonlyMap<string, string> = new Map();
  private readonly believed = new Map<string, string>();
  /** Changes that are not believed yet, with when each was first seen. */
  private settling = new Map<string, { stamp: string | undefined; since: number }>();
  private readonly watchers = new Map<string, FSWatcher>();

  constructor(
    readonly path: string,
    private readonly load: (file: string) => LoadResult,
    /** A hint only: many network and container mounts give none. */
    private readonly onHint: () => void,
  ) {}

  /** Loads what has changed, and says whether anything has. With `atOnce`, a file need not have been seen before. */
  async scan(atOnce: boolean): Promise<boolean> {
    const startedAt = performance.now();
    const listing = await listFlowFiles(this.path).catch(
      (error): Listing => ({ files: new Map(), folders: new Set(), unreadable: new Map([["", describeError(error)]]) }),
    );
    const listedAt = performance.now();
    this.watchOnly(listing.folders);
    let changed = String([...listing.unreadable]) !== String([...this.unreadable]);
    this.unreadable = listing.unreadable;
    const { settling } = this;
    this.settling = new Map();

    let loaded = 0;
    for (const file of new Set([...listing.files.keys(), ...this.believed.keys()])) {
      const stamp = listing.files.get(file);
      if (stamp === this.believed.get(file) || this.isOutOfSight(file)) continue;
      const seen = settling.get(file);
      const since = seen && seen.stamp === stamp ? seen.since : listedAt;
      if (!atOnce && startedAt - since < SETTLE_MS) {
        this.settling.set(file, { stamp, since });
        continue;
      }
      this.believe(file, stamp);
      changed = true;
      if (++loaded % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    }
    return changed;
  }

  /** Something was seen changing, and should be looked at again after `SETTLE_MS`. */
  get unsettled(): boolean {
    return this.settling.size > 0;
  }

  isOutOfSight(file: string): boolean {
    for (const folder of this.unreadable.keys()) if (file.startsWith(folder)) return true;
    return false;
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }

  private believe(file: string, stamp: string | undefined): void {
    if (stamp === undefined) {
      this.believed.delete(file);
      this.files.delete(file);
    } else {
      this.believed.set(file, stamp);
      this.files.set(file, this.load(join(this.path, file)));
    }
  }

  private watchOnly(folders: Set<string>): void {
    const root = resolve(this.path);
    const wanted = new Set([...folders, dirname(root)]);
    for (const folder of this.watchers.keys()) if (!wanted.has(folder)) this.unwatch(folder);
    for (const folder of wanted) {
      if (this.watchers.has(folder)) continue;
      // The folder above is watched only for the flows folder being replaced.
      const matters = (event: string, name: string): boolean =>
        folders.has(folder) ? event === "rename" || isFlowFileName(name) : name === basename(root);
      this.startWatching(folder, matters);
    }
  }

  private startWatching(folder: string, matters: (event: string, name: string) => boolean): void {
    try {
      const watcher = watch(folder, { persistent: false }, (event, name) => {
        // This is how the folder's own removal shows. One made in its place needs a watcher of its own.
        if (name === basename(folder)) this.unwatch(folder);
        if (name === null || matters(event, name)) this.onHint();
      });
      this.watchers.set(
        folder,
        watcher.on("error", () => this.unwatch(folder)),
      );
    } catch {
      // The system has run out of watches, or the folder is gone. The regular scans still find every change.
    }
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
