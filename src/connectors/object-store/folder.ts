import { createHash, randomUUID } from "node:crypto";
import { type BigIntStats, constants, createReadStream, existsSync } from "node:fs";
import { copyFile, link, lstat, mkdir, open, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileBody } from "../../model/file-body.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { FileContent } from "../../plugin/ports.ts";
import { slices } from "../in-parallel.ts";
import {
  type CopySource,
  compareKeys,
  type Listing,
  type ObjectStore,
  type Pin,
  type Removal,
  type StoredObject,
  versionGone,
} from "./object-store.ts";

const PAGE_SIZE = 1000;

/**
 * A folder as a bucket. Keys are paths relative to it, and may lead out of it, so they must not come from strangers.
 * Only regular files count: a link could point anywhere. Listings leave out hidden files and folders.
 */
export function openFolder(path: string): ObjectStore {
  return new FolderStore(resolve(path));
}

class FolderStore implements ObjectStore {
  readonly seekable = false;

  constructor(readonly bucket: string) {}

  address(key: string): string {
    return resolve(this.bucket, key);
  }

  async *list(listing: Listing = {}): AsyncGenerator<StoredObject[]> {
    await this.requireFolder();
    // A file or subfolder that cannot be read fails the listing only after the others have been listed.
    const errors: unknown[] = [];
    const statListed = async (key: string): Promise<StoredObject | undefined> =>
      statFile(key, this.address(key)).catch((error) => void errors.push(error));
    for await (const keys of this.walk("", listing, errors)) {
      for (const page of slices(keys, PAGE_SIZE)) {
        const files = await Promise.all(page.map(statListed));
        yield files.filter((file) => file !== undefined);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    const file = await statFile(key, this.address(key));
    if (!file) await this.requireFolder();
    return file;
  }

  async findKept(): Promise<undefined> {}

  async read(key: string, { etag }: Pin = {}): ReturnType<ObjectStore["read"]> {
    const path = this.address(key);
    const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
      ignoreMissing,
    );
    if (!file) return undefined;
    const version = async (): Promise<StoredObject | undefined> => describeFile(key, await file.stat({ bigint: true }));
    const object = await version();
    if (!object || (etag !== undefined && etag !== object.etag)) {
      await file.close();
      return undefined;
    }
    // A file can be rewritten under its reader, so each chunk is vouched for after it is read.
    const chunks = async function* (): AsyncGenerator<Buffer> {
      for await (const chunk of file.createReadStream({ autoClose: false, highWaterMark: 1024 * 1024 })) {
        if ((await version())?.etag !== object.etag) throw versionGone(path);
        yield chunk;
      }
      if ((await version())?.etag !== object.etag) throw versionGone(path);
    };
    return { object, body: fileBody(file, chunks()) };
  }

  async write(key: string, content: FileContent): Promise<Pin> {
    await publish(this.address(key), (draft) => writeFile(draft, content));
    return { etag: (await this.stat(key))?.etag };
  }

  async copy({ bucket, object }: CopySource, key: string, archiveOf?: StoredObject): Promise<boolean> {
    const from = resolve(bucket, object.key);
    const to = this.address(key);
    // Files of one size and time can still differ, and the source is deleted on the strength of this answer.
    const taken = archiveOf && (await lstat(to).catch(ignoreMissing));
    if (taken) {
      const file = await this.stat(key);
      return file !== undefined && this.isArchiveOf(file, archiveOf) && (await digest(from)) === (await digest(to));
    }

    const duplicate = async (draft: string): Promise<void> => {
      await copyFile(from, draft, constants.COPYFILE_FICLONE);
      // The middle of the millisecond, so that rounding cannot move it into another.
      const seconds = (object.modifiedAt + 0.5) / 1000;
      await utimes(draft, seconds, seconds);
    };
    await publish(to, async (draft) => {
      // An archive takes its source's place, so a link will do where the file system allows one.
      await (archiveOf ? link(from, draft).catch(() => duplicate(draft)) : duplicate(draft));
      if ((await statFile(object.key, from))?.etag !== object.etag) throw versionGone(from);
    });
    return true;
  }

  isArchiveOf(candidate: StoredObject, original: StoredObject): boolean {
    return candidate.size === original.size && candidate.modifiedAt === original.modifiedAt;
  }

  async delete(key: string): Promise<Removal> {
    await rm(this.address(key), { force: true });
    return {};
  }

  async create(): Promise<void> {
    await mkdir(this.bucket, { recursive: true });
  }

  /** Runs of keys, in order. */
  private async *walk(folder: string, listing: Listing, errors: unknown[]): AsyncGenerator<string[]> {
    const { prefix = "", delimiter, except = [] } = listing;
    const entries = await readdir(this.address(folder), { withFileTypes: true })
      .catch(ignoreMissing)
      .catch((error) => void errors.push(error));
    const keys = (entries ?? [])
      .filter(({ name }) => !name.startsWith(".") && name !== "lost+found")
      .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""))
      .filter((key) => key.startsWith(prefix) || (key.endsWith("/") && prefix.startsWith(key)))
      .filter((key) => !except.includes(key) && !(delimiter && key.includes(delimiter, prefix.length)))
      .sort(compareKeys);
    let files: string[] = [];
    for (const key of keys) {
      if (key.includes("\ufffd") && !existsSync(this.address(key))) errors.push(unreadableName(this.address(key)));
      if (key.endsWith("/")) {
        yield files;
        files = [];
        yield* this.walk(key, listing, errors);
      } else files.push(key);
    }
    yield files;
  }

  // An unmounted or renamed folder must not look like every file being deleted.
  private async requireFolder(): Promise<void> {
    try {
      await stat(`${this.bucket}/`);
    } catch (error) {
      throw new TriplineError("storage.missing-folder", {
        problem: `The folder ${this.bucket} cannot be opened: ${describeError(error)}.`,
        fix: "Create it, or check that it is mounted.",
        kind: "unavailable",
      });
    }
  }
}

/** Node puts U+FFFD for the bytes of a name that are not UTF-8, and under that name there is no file. */
function unreadableName(path: string): TriplineError {
  return new TriplineError("storage.unreadable-name", {
    problem: `The name of ${path} is not UTF-8, so it cannot be opened.`,
    fix: "Rename it. The other files are not held up.",
  });
}

function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === "ENOENT" || error.code === "ENOTDIR" || error.code === "ELOOP") return undefined;
  throw error;
}

async function statFile(key: string, path: string): Promise<StoredObject | undefined> {
  const stats = await lstat(path, { bigint: true }).catch(ignoreMissing);
  return stats && describeFile(key, stats);
}

function describeFile(key: string, stats: BigIntStats): StoredObject | undefined {
  if (!stats.isFile()) return undefined;
  const { size, mtimeNs, mtimeMs } = stats;
  return { key, etag: `${size.toString(16)}-${mtimeNs.toString(16)}`, size: Number(size), modifiedAt: Number(mtimeMs) };
}

async function digest(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Makes a file under a hidden name, and gives it its own only once it is whole and synced. */
async function publish(path: string, make: (draft: string) => Promise<void>): Promise<void> {
  const folder = dirname(path);
  const draft = join(folder, `.${randomUUID()}.tmp`);
  await mkdir(folder, { recursive: true });
  try {
    await make(draft);
    await sync(draft);
    await rename(draft, path);
    await sync(folder);
  } finally {
    await rm(draft, { force: true });
  }
}

async function sync(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}
