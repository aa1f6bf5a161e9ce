import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { FlowFolder } from "../../src/flow/library/folder.ts";
import { openSqlite } from "../../src/store/sqlite/database.ts";
import { scratchFolder } from "../support/scratch.ts";
import { flowText, startLibrary, writeFiles } from "./library-support.ts";
import { withProbe } from "./support.ts";

async function setUp(files = {}) {
  const root = scratchFolder();
  const folder = join(root, "flows");
  mkdirSync(folder);
  writeFiles(folder, files);
  const start = async (options = {}) => startLibrary(await openSqlite(root), folder, options);
  const write = (more) => writeFiles(folder, more);
  return { ...(await start()), root, folder, start, write, path: (name) => join(folder, name) };
}

const codesOf = (library) => library.problems().flatMap(({ problems }) => problems.map(({ code }) => code));

describe("the flows folder", () => {
  it("is read at any depth, leaving out dot-folders and namespace files", async () => {
    const { library, revisions, path } = await setUp({
      "a.yaml": flowText("a"),
      "team/deep/B.YML": flowText("b"),
      ".git/c.yaml": flowText("c"),
      "team/_files/d.yaml": flowText("d"),
      "e.yaml.bak": flowText("e"),
    });
    expect(revisions()).toEqual({ a: 1, b: 1 });
    expect(library.current("test/b")).toMatchObject({
      file: path("team/deep/B.YML"),
      namespaceFolder: path("team/deep/_files"),
    });
  });

  it("is followed as files are added, changed and removed", async () => {
    const { library, eventually, write, path } = await setUp({ "a.yaml": flowText("a"), "b.yaml": flowText("b") });
    const changed = [];
    library.onChange((key) => changed.push(key));
    write({ "a.yaml": flowText("a", "two"), "new/c.yaml": flowText("c") });
    rmSync(path("b.yaml"));

    await eventually().toEqual({ a: 2, c: 1 });
    expect(changed.sort()).toEqual(["test/a", "test/b", "test/c"]);
    expect((await library.revision("test/a", 1)).source).toBe(flowText("a"));
    expect((await library.revision("test/b", 1)).id).toBe("b");
    await expect(library.revision("test/a", 3)).rejects.toMatchObject({ kind: "not-found" });
  });

  it("is followed through a swap of links, as Kubernetes makes it", async () => {
    const { eventually, write, path } = await setUp({ "..v1/a.yaml": flowText("a") });
    symlinkSync("..v1", path("..data"));
    symlinkSync("..data/a.yaml", path("a.yaml"));
    symlinkSync(".", path("loop"));
    await eventually().toEqual({ a: 1 });

    write({ "..v2/a.yaml": flowText("a", "two") });
    symlinkSync("..v2", path("..data_tmp"));
    renameSync(path("..data_tmp"), path("..data"));
    rmSync(path("..v1"), { recursive: true });
    await eventually().toEqual({ a: 2 });
  });

  it("removes nothing while it is missing, also across a restart", async () => {
    const first = await setUp({ "a.yaml": flowText("a") });
    rmSync(first.folder, { recursive: true });
    await first.library.refresh();
    expect(first.revisions()).toEqual({ a: 1 });
    await first.stop();

    const second = await first.start();
    expect([second.revisions(), codesOf(second.library)]).toEqual([{ a: 1 }, ["flow.unreadable"]]);
    first.write({ "a.yaml": flowText("a", "two") });
    await second.eventually().toEqual({ a: 2 });
  });

  it("keeps its flows when an empty folder takes its place, until a file confirms it", async () => {
    const first = await setUp({ "a.yaml": flowText("a") });
    renameSync(first.folder, join(first.root, "volume"));
    mkdirSync(first.folder);
    await first.library.refresh();
    expect([first.revisions(), codesOf(first.library)]).toEqual([{ a: 1 }, ["flow.empty-folder"]]);
    await first.stop();

    const { library, revisions } = await first.start();
    expect([revisions(), codesOf(library)]).toEqual([{ a: 1 }, ["flow.empty-folder"]]);
    first.write({ ".keep": "" });
    await library.refresh();
    expect([revisions(), codesOf(library)]).toEqual([{}, []]);
  });

  it("removes its last flow when that file is seen to go", async () => {
    const { library, revisions, path } = await setUp({ "a.yaml": flowText("a") });
    rmSync(path("a.yaml"));
    await library.refresh();
    expect([revisions(), codesOf(library)]).toEqual([{}, []]);
  });

  it("counts revisions on through restarts and removal", async () => {
    const first = await setUp({ "a.yaml": flowText("a"), "b.yaml": flowText("b") });
    await first.stop();
    rmSync(first.path("b.yaml"));
    const { library, revisions } = await first.start();
    expect(revisions()).toEqual({ a: 1 });

    first.write({ "b.yaml": flowText("b", "two") });
    await library.refresh();
    expect(revisions()).toEqual({ a: 1, b: 2 });
  });

  it("believes a save, or a removal, only once it has stood still", async () => {
    const path = writeFiles(scratchFolder(), { "a.yaml": "whole", "b.yaml": "whole" });
    const loaded = [];
    const folder = new FlowFolder(
      path,
      (file) => loaded.push(file),
      () => {},
    );
    await folder.scan(true);
    writeFiles(path, { "a.yaml": "half" });
    rmSync(join(path, "b.yaml"));

    expect(await folder.scan(false)).toBe(false);
    expect([loaded.length, folder.files.size]).toEqual([2, 2]);
    await expect.poll(() => folder.scan(false).then(() => folder.unsettled), { timeout: 10_000 }).toBe(false);
    expect([loaded.length, folder.files.size]).toEqual([3, 1]);
    folder.close();
  });
});

describe("a flow's file", () => {
  it("that breaks keeps its last good revision running and shows why, also across a restart", async () => {
    const first = await setUp({ "a.yaml": flowText("a"), "b.yaml": flowText("b") });
    first.write({ "a.yaml": "tasks: [", "b.yaml": flowText("b", "two") });
    await first.library.refresh();
    expect(first.logged).toEqual([expect.stringMatching(/a\.yaml:1:\d+: This is not valid YAML/)]);
    await first.stop();

    const { library, revisions } = await first.start();
    expect(revisions()).toEqual({ a: 1, b: 2 });
    expect(library.problems()).toMatchObject([
      { file: first.path("a.yaml"), flow: "test/a", problems: [{ code: "flow.bad-yaml" }] },
    ]);

    rmSync(first.path("a.yaml"));
    await library.refresh();
    expect([revisions(), library.problems()]).toEqual([{ b: 2 }, []]);
  });

  it("that is renamed keeps its flow and revision", async () => {
    const { library, path, write } = await setUp({ "a.yaml": flowText("a") });
    const seen = [];
    library.onChange((key) => seen.push(library.current(key)?.revision));
    write({ "moved/z.yaml": flowText("a") });
    rmSync(path("a.yaml"));
    await library.refresh();
    expect([seen, library.current("test/a").file]).toEqual([[1], path("moved/z.yaml")]);
  });

  it("that is renamed and broken at once still keeps its flow", async () => {
    const { library, revisions, path, write } = await setUp({ "a.yaml": flowText("a") });
    write({ "z.yaml": `${flowText("a")}\t[` });
    rmSync(path("a.yaml"));
    await library.refresh();
    expect(revisions()).toEqual({ a: 1 });
  });

  it("whose id is changed replaces the old flow", async () => {
    const { library, revisions, write } = await setUp({ "a.yaml": flowText("a") });
    write({ "a.yaml": flowText("b") });
    await library.refresh();
    expect(revisions()).toEqual({ b: 1 });
  });

  it("keeps its flow against a copy, which takes over once it is gone", async () => {
    const { library, revisions, path, write } = await setUp({ "z.yaml": flowText("a") });
    write({ "copy.yaml": flowText("a", "two") });
    await library.refresh();
    expect(revisions()).toEqual({ a: 1 });
    expect(library.problems()).toMatchObject([
      { file: path("copy.yaml"), problems: [{ code: "flow.duplicate-flow" }] },
    ]);

    rmSync(path("z.yaml"));
    await library.refresh();
    expect([revisions(), library.problems()]).toEqual([{ a: 2 }, []]);
  });

  it("can be taken alone, with no folder", async () => {
    const root = writeFiles(scratchFolder(), { "a.yaml": flowText("a") });
    const { library } = await startLibrary(await openSqlite(root), undefined);
    const { flow } = await library.addFile(join(root, "a.yaml"));
    expect(flow).toMatchObject({ revision: 1, namespaceFolder: join(root, "_files") });
    await expect(library.addFile(join(root, "none.yaml"))).rejects.toMatchObject({
      problems: [{ code: "flow.unreadable" }],
    });
  });
});

describe("a flow saved through the API", () => {
  it("gets a revision for each change, and outlives a restart", async () => {
    const first = await setUp();
    for (const message of ["one", "one", "two"]) await first.library.save(flowText("a", message), { by: "admin" });
    await first.stop();

    const { library } = await first.start();
    expect(library.current("test/a")).toMatchObject({
      revision: 2,
      file: undefined,
      namespaceFolder: first.path("_files/test"),
    });
    expect(await library.history("test/a")).toMatchObject([{ revision: 1, savedBy: "admin" }, { revision: 2 }]);
  });

  it("is saved by only one of two people who opened the same revision", async () => {
    const { library } = await setUp();
    await library.save(flowText("a"), { expectedRevision: 0 });
    const saves = ["two", "three"].map((message) => library.save(flowText("a", message), { expectedRevision: 1 }));
    expect(await Promise.allSettled(saves)).toMatchObject([
      { value: { flow: { revision: 2 } } },
      { reason: { code: "flow.changed", kind: "conflict" } },
    ]);
    await expect(library.save(flowText("a"), { expectedRevision: 0 })).rejects.toMatchObject({ code: "flow.exists" });
  });

  it("is refused with its problems, or when it is not the flow that was meant", async () => {
    const { library } = await setUp();
    await expect(library.save("id: a")).rejects.toMatchObject({
      problems: [{ code: "flow.missing-key" }, { code: "flow.missing-key" }],
    });
    await expect(library.save(flowText("a"), { key: "test/b" })).rejects.toMatchObject({ code: "flow.renamed" });
    await expect(library.remove("test/a")).rejects.toMatchObject({ kind: "not-found" });
  });

  it("neither overwrites a file's flow nor is overwritten by a file", async () => {
    const { library, revisions, write } = await setUp({ "a.yaml": flowText("a") });
    await expect(library.save(flowText("a", "two"))).rejects.toMatchObject({ code: "flow.owned-by-file" });
    await expect(library.remove("test/a")).rejects.toMatchObject({ code: "flow.owned-by-file" });

    await library.save(flowText("b"));
    write({ "b.yaml": flowText("b", "two") });
    await library.refresh();
    expect([revisions(), codesOf(library)]).toEqual([{ a: 1, b: 1 }, ["flow.owned-by-api"]]);

    await library.remove("test/b");
    expect([revisions(), codesOf(library)]).toEqual([{ a: 1, b: 2 }, []]);
  });

  it("shows its problem when its plugin is missing at the next start", async () => {
    const first = await setUp();
    await first.stop();
    const second = await first.start({ catalogue: withProbe(z.strictObject({})) });
    await second.library.save("id: a\nnamespace: test\ntasks: [{ id: p, type: test.Probe }]");
    await second.stop();

    const { library, revisions } = await first.start();
    expect([revisions(), codesOf(library)]).toEqual([{}, ["flow.unknown-type"]]);
    await expect(library.revision("test/a", 1)).rejects.toThrow(/does not load on this node/);
  });
});
