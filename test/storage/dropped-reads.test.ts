import { readdirSync, realpathSync, writeFileSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { openFolder } from "../../src/connectors/object-store/folder.ts";
import { folderStorage } from "../../src/store/files/folder-storage.ts";
import { scratchFolder } from "../support/scratch.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

async function openPaths() {
  const descriptors = readdirSync("/proc/self/fd");
  return Promise.all(descriptors.map((each) => readlink(`/proc/self/fd/${each}`).catch(() => "closed by now")));
}

// Vitest fails the run on the uncaught error that would have ended the service.
describe.skipIf(process.platform !== "linux").each([
  ["a stored file", (folder) => folderStorage(folder).open("rows")],
  ["a file of a watched folder", (folder) => openFolder(folder).read("rows")],
])("%s whose reader drops it", (_name, open) => {
  it.each([0, 1])("is closed with no uncaught error, after %i chunks", async (chunks) => {
    const folder = realpathSync(scratchFolder());
    const path = join(folder, "rows");
    writeFileSync(path, Buffer.alloc(8 * 1024 * 1024));

    async function readAndDrop() {
      const { body } = await open(folder);
      if (chunks > 0) await body[Symbol.asyncIterator]().next();
      expect(await openPaths()).toContain(path);
      expect(body.destroyed).toBe(false);
    }
    await readAndDrop();

    await expect
      .poll(() => {
        collectGarbage();
        return openPaths();
      })
      .not.toContain(path);
  });
});
