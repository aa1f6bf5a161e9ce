import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { open, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { writeArchive } from "../../src/app/backup/archive.ts";
import { checkBackup } from "../../src/app/backup/format.ts";
import { FORMAT_VERSION } from "../../src/store/schema.ts";
import { runCli } from "../support/cli.ts";
import { builtCli } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService, stores } from "../support/service.ts";
import { sqlite, type TestStore } from "../support/stores.ts";
import { backUp, emptyPlace, flagsOf, restore } from "./support.ts";

const MANIFEST = { format: FORMAT_VERSION, version: "0.1.0", takenAt: "2030-01-01T00:00:00Z" };

async function serviceWithOneRun(store: TestStore = sqlite) {
  const service = await startService({ store });
  await service.deploy({});
  return Object.assign(service, { runId: (await service.run()).id as string });
}

async function archiveOf(entries: Record<string, unknown>) {
  const file = join(scratchFolder(), "made.tar.gz");
  await writeArchive(createWriteStream(file), new AbortController().signal, async (add) => {
    for (const [name, content] of Object.entries(entries)) await add(name, JSON.stringify(content));
  });
  return file;
}

describe.each(stores)("a restore over $name", (store) => {
  it("is refused while a service runs, needs --force afterwards, and changes nothing if it fails", async () => {
    await using service = await serviceWithOneRun(store);
    const file = await backUp(service.settings);
    const later = await service.run();
    const ids = async () => (await service.executions()).map(({ id }) => id);

    const whileRunning = await restore(file, service.settings, ["--force"]);
    expect(whileRunning).toMatchObject({ code: 1, stderr: expect.stringMatching(/is (using|running)/) });
    await service.stop();
    expect(await restore(file, service.settings)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--force"),
    });
    const unfit = await archiveOf({
      "tripline-backup.json": MANIFEST,
      "tables/events/1.json": [{ id: "no other column" }],
      "totals.json": { pages: 1, files: 0, rows: {} },
    });
    expect((await restore(unfit, service.settings, ["--force"])).stderr).toMatch(/^It could not be finished: .*null/i);
    await service.start();
    expect(await ids()).toEqual([service.runId, later.id]);

    await service.stop();
    expect((await restore(file, service.settings, ["--force"])).code).toBe(0);
    await service.start();
    expect(await ids()).toEqual([service.runId]);
  });

  it("makes no backup of a place that holds no store", async () => {
    const cwd = scratchFolder();
    const { code, stderr } = await runCli(["backup", "out.tar.gz", ...flagsOf(await emptyPlace(store))], { cwd });
    expect([code, await readdir(cwd)]).toEqual([5, []]);
    expect(stderr).toContain("holds no Tripline store");
  });
});

it("replaces a SQLite file that is damaged", async () => {
  await using service = await serviceWithOneRun();
  const file = await backUp(service.settings);
  await service.stop();
  for (const name of ["tripline.db", "tripline.db-wal"]) await writeFile(join(service.settings.data, name), "rubbish");

  await restore(file, service.settings, ["--force"]);
  expect(await (await service.start()).states()).toEqual(["SUCCESS"]);
});

it("refuses a backup that is cut or changed anywhere, before it makes so much as a folder", async () => {
  await using service = await serviceWithOneRun();
  await service.service.storage.write("events/zzzzz/zzzzza/file", randomBytes(100_000));
  const file = await backUp(service.settings);
  const whole = await readFile(file);
  const flipped = (at: number) => whole.map((byte, index) => (index === at ? byte ^ 0x55 : byte));

  for (const at of [0, 20, 300, 1500, 50_000, whole.length - 9, whole.length - 5, whole.length - 1]) {
    for (const bytes of [flipped(at), whole.subarray(0, at)]) {
      await writeFile(file, bytes);
      await expect(checkBackup(file)).rejects.toMatchObject({ code: "restore.bad-backup" });
    }
  }
  const place = await emptyPlace(sqlite);
  expect(await restore(file, place)).toMatchObject({ code: 1, stderr: expect.stringContaining("cut short") });
  expect(existsSync(place.data)).toBe(false);
});

it.each([
  ["a newer format", { "tripline-backup.json": { format: FORMAT_VERSION + 1 } }, "Upgrade Tripline"],
  ["another program's archive", { "package.json": {} }, "does not begin with tripline-backup.json"],
  ["one that stops early", { "tripline-backup.json": MANIFEST }, "parts of it are missing"],
  ["a path that leads outside", { "tripline-backup.json": MANIFEST, "files/events/../../x": "" }, "does not belong"],
])("refuses %s", async (_case, entries, cause) => {
  await expect(checkBackup(await archiveOf(entries))).rejects.toThrow(cause);
});

it("asks for a file in place of a pipe", async () => {
  await expect(checkBackup("-")).rejects.toThrow("read twice");
});

it("overwrites no file unasked, and backs up from no storage but the service's", async () => {
  await using service = await serviceWithOneRun();
  const file = join(scratchFolder(), "notes.txt");
  await writeFile(file, "mine");
  const words = ["backup", file, ...flagsOf(service.settings)];

  expect((await runCli(words)).stderr).toContain("--force");
  expect((await runCli([...words, "--force", "--storage", scratchFolder()])).stderr).toContain("has no tripline.txt");
  expect(await readFile(file, "utf8")).toBe("mine");
  await runCli([...words, "--force"]);
  expect((await checkBackup(file)).totals.rows.executions).toBe(1);
});

it("makes a file private that its output was redirected to", async () => {
  await using service = await serviceWithOneRun();
  await using file = await open(join(scratchFolder(), "redirected.tar.gz"), "w", 0o644);
  const words = [await builtCli(), "backup", "-", ...flagsOf(service.settings)];

  const exit = await once(spawn(process.execPath, words, { stdio: ["ignore", file.fd, "ignore"] }), "exit");

  expect([exit[0], (await file.stat()).mode & 0o777]).toEqual([0, 0o600]);
});

it("writes to a pipe, and fails if the reader goes away", async () => {
  await using service = await serviceWithOneRun();
  await service.service.storage.write("events/zzzzz/zzzzza/file", randomBytes(2_000_000));
  const words = [await builtCli(), "backup", "-", ...flagsOf(service.settings)];

  const file = join(scratchFolder(), "piped.tar.gz");
  await writeFile(file, await buffer(spawn(process.execPath, words).stdout));
  expect((await checkBackup(file)).totals.files).toBe(1);

  const abandoned = spawn(process.execPath, words);
  abandoned.stdout.once("data", () => abandoned.stdout.destroy());
  expect(await once(abandoned, "exit")).toEqual([1, null]);
});
