import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ControlContext } from "../../../plugin/control.ts";
import { GivenData } from "../output/given-data.ts";
import { applyChanges, changesBetween, packChanges, type Stamps, stampsOf } from "./changes.ts";
import { OWN_PREFIX } from "./collect.ts";
import { type EncryptedFile, readEncrypted, writeEncrypted } from "./encrypted-files.ts";
import type { FileConfig } from "./file-fields.ts";
import { createLayout, discard } from "./layout.ts";
import { recordDataGiven } from "./shared-data.ts";
import { stageFiles } from "./stage.ts";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";
/** Among the execution's files. */
const SAVED_FOLDER = `${OWN_PREFIX}saved`;

/** The changes that one child made to the folder, or null if it made none. */
export type Saved = EncryptedFile | null;

/** A WorkingDirectory's folder, which can be made again on any node from its input files and its saved changes. */
export class SharedFolder {
  readonly path: string;
  /** Holds the folder, and beside it what is known about it. */
  private readonly home: string;

  constructor(
    private readonly context: ControlContext<FileConfig>,
    id: string,
  ) {
    this.home = join(context.host.shared(createLayout).shared, id);
    this.path = join(this.home, "files");
  }

  /** Whether this node has the copy that `make` gave this name. */
  isHere(copy: string): boolean {
    return existsSync(this.markerOf(copy)) && existsSync(this.path);
  }

  /** Gives the name of the new copy. */
  async make(saved: Saved[]): Promise<string> {
    const { context, path } = this;
    const copy = randomUUID();
    await discard(context.host, this.home);
    await mkdir(path, { recursive: true });
    const given = new GivenData();
    await stageFiles({ context, folder: path, given });
    await recordDataGiven(path, given, copy);
    for (const changes of saved) if (changes) await applyChanges(path, await readEncrypted(context, changes));
    await this.stamp(saved.length);
    await writeFile(this.markerOf(copy), "");
    return copy;
  }

  /** Stores what has changed since the child at this position began. */
  async save(position: number): Promise<Saved> {
    const before = JSON.parse(await readFile(this.stampsFile(position), "utf8")) as Stamps;
    const changes = changesBetween(before, await this.stamp(position + 1));
    if (changes.changed.length + changes.removed.length === 0) return null;
    return writeEncrypted(this.context, `${SAVED_FOLDER}/${randomUUID()}.tar`, packChanges(this.path, changes));
  }

  async discard(): Promise<void> {
    await Promise.all([discard(this.context.host, this.home), this.context.files.removeFolder(SAVED_FOLDER)]);
  }

  private async stamp(position: number): Promise<Stamps> {
    const stamps = await stampsOf(this.path);
    await writeFile(this.stampsFile(position), JSON.stringify(stamps));
    return stamps;
  }

  private stampsFile(position: number): string {
    return join(this.home, `before-${position}.json`);
  }

  // The files are not synced, so they cannot be trusted once the machine has rebooted.
  private markerOf(copy: string): string {
    return join(this.home, `${copy}-${this.context.host.shared(readBootId)}`);
  }
}

function readBootId(): string {
  return existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "utf8").trim() : "";
}
