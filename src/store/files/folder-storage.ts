import { randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileBody } from "../../model/file-body.ts";
import type { FileStorage } from "./storage.ts";

const DRAFT = /^\.[\da-f-]{36}\.part$/;

async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

async function withFile<T>(path: string, flags: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Makes the names in a folder survive a power cut. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform !== "win32") await withFile(path, "r", (file) => file.sync());
}

/** Files in a folder on this machine, or on a volume that all nodes mount. */
export function folderStorage(folder: string): FileStorage {
  const root = resolve(folder);

  // A new file survives a power cut only once every folder on its way has been synced too.
  async function syncFolders(from: string): Promise<void> {
    for (let path = from; path.length >= root.length; path = dirname(path)) await syncFolder(path);
  }

  async function* keys(folder: string): AsyncGenerator<string> {
    for (const entry of (await unlessMissing(readdir(join(root, folder), { withFileTypes: true }))) ?? []) {
      if (entry.isDirectory()) yield* keys(`${folder}/${entry.name}`);
      else if (!DRAFT.test(entry.name)) yield `${folder}/${entry.name}`;
    }
  }

  return {
    async write(key, content) {
      const path = join(root, key);
      const draft = join(dirname(path), `.${randomUUID()}.part`);
      await mkdir(dirname(path), { recursive: true });
      try {
        const size = await withFile(draft, "wx", async (file) => {
          await writeFile(file, content);
          await file.sync();
          return (await file.stat()).size;
        });
        await rename(draft, path);
        await syncFolders(dirname(path));
        return size;
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },

    async open(key) {
      const file = await unlessMissing(open(join(root, key)));
      if (!file) return undefined;
      const stats = await file.stat();
      if (stats.isFile()) return { body: fileBody(file, file.createReadStream()), size: stats.size };
      await file.close();
      return undefined;
    },

    async *folders(key) {
      const entries = await unlessMissing(readdir(join(root, key), { withFileTypes: true }));
      const folders = entries?.filter((entry) => entry.isDirectory()) ?? [];
      yield* folders.map(({ name }) => name).sort();
    },

    keys,

    removeFolder: (key) => rm(join(root, key), { recursive: true, force: true }),
  };
}
