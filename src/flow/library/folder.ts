import { type FSWatcher, watch } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describeError } from "../../model/problem.ts";
import type { LoadResult } from "../load.ts";
import { isFlowFileName, type Listing, listFlowFiles, stampOf } from "./listing.ts";

/** How long a file must stay as it is, there or gone, before it is believed. Editors save in several steps. */
export const SETTLE_MS = 300;

const LONGEST_MOVE_MS = 3000;
const FILES_BETWEEN_PAUSES = 20;

/** The flows folder as it last stood still. */
export class FlowFolder {
  /** By path below the folder. */
  readonly files = new Map<string, LoadResult>();
  /** By path below the folder, which is empty for the folder itself, with the reason. */
  unreadable: ReadonlyMap<string, string> = new Map();
  /** It is empty, and is not the folder that was seen with files: most likely a volume that is not mounted. */
  seemsUnmounted = false;
  /** The device and inode that it had when it last held anything. */
  private identity: string | undefined;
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
    const sightBefore = this.sight;
    const listing = await this.list();
    let changed = this.sight !== sightBefore;
    this.noteChanges(listing);

    const due = [...this.settling].filter(([, { since }]) => atOnce || startedAt - since >= SETTLE_MS);
    for (const [index, [file, { stamp }]] of due.entries()) {
      if (stamp !== undefined && (await this.take(file, stamp, atOnce))) changed = true;
      if (index % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    }
    // A file that is gone may be one that is still arriving under another name.
    const arriving = [...this.settling].some(([file]) => !this.believed.has(file));
    for (const [file, { stamp, since }] of due) {
      if (stamp !== undefined || (arriving && startedAt - since < LONGEST_MOVE_MS)) continue;
      for (const map of [this.settling, this.believed, this.files]) map.delete(file);
      changed = true;
    }
    return changed;
  }

  /** Something was seen changing, and should be looked at again after `SETTLE_MS`. */
  get unsettled(): boolean {
    return this.settling.size > 0;
  }

  isOutOfSight(file: string): boolean {
    for (const folder of this.unreadable.keys()) if (file.startsWith(folder)) return true;
    return this.seemsUnmounted;
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }

  private get sight(): string {
    return String([this.seemsUnmounted, ...this.unreadable]);
  }

  private async list(): Promise<Listing> {
    let listing: Listing;
    try {
      const { dev, ino } = await stat(this.path);
      listing = await listFlowFiles(this.path, { stamps: true });
      if (!listing.isBare) this.identity = `${dev} ${ino}`;
      this.seemsUnmounted = this.identity !== `${dev} ${ino}`;
    } catch (error) {
      const unreadable = new Map([["", describeError(error)]]);
      listing = { files: new Map(), folders: new Set(), unreadable, isBare: false };
      this.seemsUnmounted = false;
    }
    this.unreadable = listing.unreadable;
    this.watchOnly(listing.folders);
    return listing;
  }

  private noteChanges({ files }: Listing): void {
    const earlier = this.settling;
    const now = performance.now();
    this.settling = new Map();
    for (const file of new Set([...files.keys(), ...this.believed.keys()])) {
      const stamp = files.get(file);
      if (stamp === this.believed.get(file) || this.isOutOfSight(file)) continue;
      const seen = earlier.get(file);
      this.settling.set(file, seen && seen.stamp === stamp ? seen : { stamp, since: now });
    }
  }

  /** False when a new save began after the listing. */
  private async take(file: string, stamp: string, atOnce: boolean): Promise<boolean> {
    const path = join(this.path, file);
    const result = this.load(path);
    if (!atOnce && stamp !== (await stampOf(path))) return false;
    this.settling.delete(file);
    this.believed.set(file, stamp);
    this.files.set(file, result);
    return true;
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
