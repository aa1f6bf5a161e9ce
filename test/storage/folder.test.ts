import { existsSync } from "node:fs";
import { appendFile, mkdir, mkdtemp, rename, rm, rmdir, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openFolder } from "../../src/connectors/object-store/folder.ts";
import { scratchFolder } from "../support/scratch.ts";
import { folderBucket } from "./support/buckets.ts";
import { READ, task, watching } from "./support/watching.ts";

describe("a watched folder", () => {
  it("does not fire for a file that is still being written, whatever time the file claims", async () => {
    const folder = await folderBucket();
    const watch = await watching({ ...folder.trigger, settle: undefined }, { tasks: [READ] });
    for (const piece of ["a", "b", "c"]) {
      await appendFile(folder.address("slow"), piece);
      await utimes(folder.address("slow"), 1, 1);
      await watch.poll();
    }
    expect(await watch.runs()).toEqual([]);
    await watch.poll();

    expect(await watch.runs()).toEqual(["abc"]);
  });

  it("passes over unfinished files, hidden ones and links, and fires when one is renamed", async () => {
    const folder = await folderBucket();
    for (const key of ["a.part", "b.TMP", ".hidden", ".git/config"]) await folder.put(key, "x");
    await symlink(folder.address(".hidden"), folder.address("link"));
    const watch = await watching(folder.trigger);
    await rename(folder.address("a.part"), folder.address("a"));
    await watch.poll();

    expect(await watch.runs()).toEqual(["a"]);
  });

  it.each([
    [{}, ["a.csv"]],
    [{ regExp: "a\\.csv" }, ["a.csv"]],
    [{ regExp: "a\\.csv", recursive: true }, ["a.csv", "sub/a.csv"]],
    [{ regexp: "a\\.csv" }, ["a.csv"]],
    [{ action: "MOVE", moveDirectory: "done" }, ["a.csv"]],
    [{ action: "DELETE" }, ["a.csv"]],
    [{ prefix: "sub/" }, ["sub/a.csv"]],
    [{ regexp: "sub/.*" }, ["sub/a.csv"]],
    [{ action: "DELETE", glob: "**/*.csv" }, ["a.csv", "sub/a.csv"]],
  ])("stays out of subfolders, as Kestra does, unless it is asked in, given %j", async (keys, fired) => {
    const folder = await folderBucket();
    for (const key of ["a.csv", "sub/a.csv"]) await folder.put(key, "x");
    const watch = await watching({ ...folder.trigger, recursive: undefined, ...keys });

    expect((await watch.runs()).sort()).toEqual(fired);
  });

  it("gives a file under Kestra's names too", async () => {
    const folder = await folderBucket();
    await folder.put("sub/a.csv", "x");
    await utimes(folder.address("sub/a.csv"), 1, 1);
    const note = task("{{ trigger.count }} {{ trigger.files[0].parent }} {{ trigger.files[0].modifiedDate }}");
    const watch = await watching(folder.trigger, { tasks: [note] });

    expect(await watch.runs()).toEqual([`1 ${folder.address("sub")} 1970-01-01T00:00:01Z`]);
  });

  it("takes its own absence for an error, not for every file being deleted", async () => {
    const folder = await folderBucket();
    await folder.put("inbox/a", "x");
    const watch = await watching({ ...folder.trigger, from: folder.address("inbox"), on: ["CREATE", "DELETE"] });
    await rename(folder.address("inbox"), folder.address("unmounted"));
    await watch.poll();
    expect((await watch.health()).lastError).toContain(`The folder ${folder.address("inbox")} cannot be opened`);
    await rename(folder.address("unmounted"), folder.address("inbox"));
    await watch.poll();

    expect(await watch.runs()).toEqual(["a"]);
  });

  // A link to another file system looks just like a mount point, and takes no privileges.
  it.skipIf(!existsSync("/dev/shm"))(
    "takes an unmounted volume for an error, and runs nothing twice once it is back",
    async () => {
      const volume = await mkdtemp("/dev/shm/tripline-");
      onTestFinished(() => rm(volume, { recursive: true }));
      await writeFile(join(volume, "a"), "x");
      const from = join(scratchFolder(), "inbox");
      await symlink(volume, from);
      const watch = await watching({ type: "fs.local.Trigger", from, settle: "PT0S", on: ["CREATE", "DELETE"] });
      await rm(from);
      await mkdir(from);
      await watch.poll();
      expect((await watch.health()).lastError).toContain("had a volume mounted on it");
      await rmdir(from);
      await symlink(volume, from);
      await watch.poll();

      expect(await watch.runs()).toEqual(["a"]);
      expect(await watch.health()).toMatchObject({ failingSince: null });
    },
  );

  it("names a file whose name is not UTF-8 in its health, and goes on with the others", async () => {
    const folder = await folderBucket();
    await writeFile(Buffer.from(folder.address("caf\xe9.csv"), "latin1"), "x");
    await folder.put("tea.csv", "x");
    const watch = await watching(folder.trigger);

    expect(await watch.runs()).toEqual(["tea.csv"]);
    expect((await watch.health()).lastError).toMatch(/caf.\.csv is not UTF-8/);
  });

  it("keeps an archived file apart from another of the same name, size and time", async () => {
    const [folder, archive] = [await folderBucket(), await folderBucket()];
    const watch = await watching({ ...folder.trigger, action: "MOVE", moveTo: { key: archive.name } });
    for (const content of ["one", "two"]) {
      await folder.put("a", content);
      await utimes(folder.address("a"), 1, 1);
      await watch.poll();
      await watch.runs();
    }

    expect(Object.values(await archive.contents())).toEqual(["one", "two"]);
  });

  it("ends a read with an error if the file is rewritten under it", async () => {
    const folder = scratchFolder();
    await mkdir(join(folder, "in"));
    const store = openFolder(folder);
    await store.write("in/a", "before");
    const found = await store.read("in/a");
    await appendFile(join(folder, "in/a"), " and after");

    await expect(found?.body.toArray()).rejects.toThrow("is gone");
  });
});
