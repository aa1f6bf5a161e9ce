import { setTimeout as pause } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { clouds, everyStore } from "./support/buckets.ts";
import { HOLD, NOTE_CHANGE, READ, task, watching } from "./support/watching.ts";

for (const { name, skip, create } of everyStore) {
  describe.skipIf(skip)(`a trigger on ${name}`, () => {
    it("runs once for an object that stays, across polls, a restart and a new revision", async () => {
      const bucket = await create();
      const watch = await watching(bucket.trigger);
      await bucket.put("in/a.csv", "one");
      await watch.poll();
      await watch.poll();
      await watch.runs();
      await watch.restart();
      await watch.revise({ description: "Edited" });
      watch.clock.advance("P400D");
      await watch.poll();

      expect(await watch.runs()).toEqual(["in/a.csv"]);
    });

    it("describes the object as Kestra and Data Factory do", async () => {
      const bucket = await create();
      await bucket.put("in/2030/q1 a+b%é.csv", "hello");
      const fields = ["key", "size", "fileName", "folderPath", "changeType"].map(
        (field) => `{{ trigger.object.${field} }}`,
      );
      const watch = await watching(bucket.trigger, { tasks: [task(fields.join("|")), { ...READ, id: "read" }] });

      expect(await watch.runs()).toEqual([
        `in/2030/q1 a+b%é.csv|5|q1 a+b%é.csv|${bucket.name}/in/2030|CREATE`,
        "hello",
      ]);
      expect(await watch.service.events()).toMatchObject([{ subject: bucket.address("in/2030/q1 a+b%é.csv") }]);
    });

    it("finds an object that sorts before those already seen", async () => {
      const bucket = await create();
      await bucket.put("b.csv", "b");
      const watch = await watching(bucket.trigger);
      await bucket.put("a.csv", "a");
      await watch.poll();

      expect(await watch.runs()).toEqual(["b.csv", "a.csv"]);
    });

    it("fires again for other content of the same length, and for the same bytes written later", async () => {
      const bucket = await create();
      await bucket.put("rates.csv", "1.10");
      const watch = await watching(bucket.trigger, { tasks: [NOTE_CHANGE] });
      await watch.runs();
      await bucket.put("rates.csv", "1.25");
      await watch.poll();
      await watch.runs();
      await pause(1050);
      await bucket.put("rates.csv", "1.25");
      await watch.poll();

      expect(await watch.runs()).toEqual(["CREATE rates.csv", "UPDATE rates.csv", "UPDATE rates.csv"]);
    });

    it("fires for the changes that `on` names, and keeps the reason for the others", async () => {
      const bucket = await create();
      const watch = await watching({ ...bucket.trigger, on: ["CREATE", "DELETE"] }, { tasks: [NOTE_CHANGE] });
      for (const content of ["one", "two!", undefined, "one"]) {
        await (content ? bucket.put("a", content) : bucket.remove("a"));
        await watch.poll();
        await watch.runs();
      }

      expect(await watch.runs()).toEqual(["CREATE a", "DELETE a", "CREATE a"]);
      expect((await watch.service.events())[1]).toMatchObject({
        outcome: "FILTERED",
        reason: expect.stringContaining("UPDATE"),
      });
    });

    it("holds back an empty object, and takes its first content for its creation", async () => {
      const bucket = await create();
      await bucket.put("a", "");
      const watch = await watching({ ...bucket.trigger, on: "CREATE" });
      await watch.poll();
      await bucket.put("a", "content");
      await watch.poll();

      expect(await watch.runs()).toEqual(["a"]);
      expect(await watch.outcomes()).toEqual(["EMPTY", "STARTED"]);
    });

    it("fires for an empty object if asked to, but never for a folder marker", async () => {
      const bucket = await create();
      await bucket.put("in/2030/", "");
      await bucket.put("in/flag", "");
      const watch = await watching(
        { ...bucket.trigger, ignoreEmpty: false },
        { tasks: [NOTE_CHANGE, { ...READ, id: "read" }] },
      );

      expect(await watch.runs()).toEqual(["CREATE in/flag", ""]);
    });

    it.each([
      [{ glob: "in/*.parquet" }, []],
      [{ glob: "in/day[0-9].csv" }, ["in/day4.csv"]],
      [{ glob: "in/**/*.csv" }, ["in/day4.csv", "in/old/copy (1).csv"]],
      [{ glob: "**/copy (1).{csv,tsv}" }, ["in/old/copy (1).csv"]],
      [{ prefix: "in/", suffix: ".txt" }, ["in/readme.txt"]],
      [{ prefix: "in/day4.csv" }, ["in/day4.csv"]],
      [{ prefix: "in/", delimiter: "/" }, ["in/day4.csv", "in/readme.txt"]],
      [{ regexp: "day4" }, []],
      [{ regexp: "(?i)IN/.*\\.TXT" }, ["in/readme.txt"]],
      [{ marker: "in/readme.txt" }, ["out/x.csv"]],
    ])("picks objects by %j", async (filters, expected) => {
      const bucket = await create();
      for (const key of ["in/day4.csv", "in/old/copy (1).csv", "in/readme.txt", "out/x.csv"])
        await bucket.put(key, "x");
      const watch = await watching({ ...bucket.trigger, ...filters });
      await watch.poll();

      expect(await watch.runs()).toEqual(expected);
    });

    it("takes an object that a new filter leaves out for neither deleted nor new", async () => {
      const bucket = await create();
      await bucket.put("in/a.txt", "x");
      const watch = await watching({ ...bucket.trigger, on: ["CREATE", "DELETE"] }, { tasks: [NOTE_CHANGE] });
      for (const filters of [{ suffix: ".csv" }, { prefix: "out/" }, { delimiter: "/" }, {}])
        await watch.revise(filters);

      expect(await watch.runs()).toEqual(["CREATE in/a.txt"]);
    });

    it("skips what was there at the start, also when a wider filter uncovers more of it", async () => {
      const bucket = await create();
      await bucket.put("old.csv", "x");
      await bucket.put("old.txt", "x");
      const watch = await watching({ ...bucket.trigger, existing: "SKIP", suffix: ".csv" });
      await watch.restart(() => bucket.put("new.csv", "x"));
      await watch.revise({ suffix: undefined });

      expect(await watch.runs()).toEqual(["new.csv"]);
    });

    it("shares objects out among executions without leaving any unseen", async () => {
      const bucket = await create();
      for (const key of "abcde") await bucket.put(key, "x");
      const watch = await watching({ ...bucket.trigger, maxFiles: 25, maxKeys: 2 });

      expect(await watch.runs()).toEqual(["a b", "c d", "e"]);
    });

    it("forgets objects that have gone, and stores nothing for a poll that finds no change", async () => {
      const bucket = await create();
      for (const key of ["passing", "staying"]) await bucket.put(key, "x");
      const watch = await watching(bucket.trigger);
      await watch.runs();
      await bucket.remove("passing");
      await watch.poll();
      const commit = vi.spyOn(watch.service.service.store, "commit");
      await watch.poll();

      expect(await watch.marks()).toMatchObject([{ key: "o/staying" }]);
      expect(commit.mock.calls.map(([{ kind }]) => kind)).not.toContain("admit");
    });

    it("fails a read of a version that was overwritten, rather than give other bytes", async () => {
      const bucket = await create();
      await bucket.put("a", "old");
      const watch = await watching(bucket.trigger, { tasks: [HOLD, READ] });
      await watch.holding();
      await bucket.put("a", "newer");
      await watch.release();

      expect(await watch.runs()).toEqual([]);
      const [{ id }] = await watch.service.executions();
      expect((await watch.service.finished(id)).messages.join()).toContain(`${bucket.address("a")} is gone`);
    });

    it("runs a new version in place of one that has not started, whatever `on` and `dedupe` say", async () => {
      const bucket = await create();
      await bucket.put("a", "first");
      await bucket.put("b", "old");
      const keys = { on: "CREATE", dedupe: { key: "{{ trigger.object.key }}" } };
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [HOLD, READ] });
      await bucket.put("b", "");
      await watch.poll();
      await bucket.put("b", "newer");
      await watch.poll();
      await watch.release();
      await watch.release();

      expect(await watch.runs()).toEqual(["first", "newer"]);
      expect(await watch.outcomes()).toEqual(["STARTED", "SUPERSEDED", "EMPTY", "STARTED"]);
      expect(await watch.service.states()).toEqual(["SUCCESS", "CANCELLED", "SUCCESS"]);
    });

    it("loses none of the other objects of an execution that is superseded", async () => {
      const bucket = await create();
      for (const key of "abcdef") await bucket.put(key, key);
      const readAll = task("{% for object in trigger.objects %}{{ read(object.uri) }} {% endfor %}");
      const watch = await watching({ ...bucket.trigger, maxFiles: 3 }, { tasks: [HOLD, readAll] });
      await bucket.put("d", "d2");
      await bucket.put("f", "f2");
      await watch.poll();
      await watch.poll();
      await watch.release();
      await watch.release();

      expect(await watch.runs()).toEqual(["a b c", "d2 e f2"]);
    });

    it("waits for a marker, then fires once with its folder's files", async () => {
      const bucket = await create();
      const keys = { glob: "out/**/part-*", completeWhen: "_SUCCESS", action: "MOVE", moveTo: bucket.place("done") };
      for (const key of ["out/1/part-0", "out/1/eu/part-1", "out/1/notes", "out/2/part-0"]) await bucket.put(key, "x");
      const watch = await watching({ ...bucket.trigger, ...keys });
      expect(await watch.runs()).toEqual([]);
      await bucket.put("out/1/_SUCCESS", "");
      await bucket.put("out/3/_SUCCESS", "");
      await watch.poll();
      await watch.runs();
      await watch.poll();

      expect(await watch.runs()).toEqual(["out/1/eu/part-1 out/1/part-0"]);
      expect(await watch.outcomes()).toEqual(["STARTED", "EMPTY"]);
      expect(Object.keys(await bucket.contents()).sort()).toEqual([
        "done/1/_SUCCESS",
        "done/1/eu/part-1",
        "done/1/part-0",
        "out/1/notes",
        "out/2/part-0",
        "out/3/_SUCCESS",
      ]);
    });
  });
}

for (const { name, skip, create } of clouds) {
  it.skipIf(skip)(`fires for folder markers alone with filter DIRECTORY, on ${name}`, async () => {
    const bucket = await create();
    await bucket.put("in/monday/", "");
    await bucket.put("in/a.csv", "x");
    const keys = { prefix: "in/", filter: "DIRECTORY", on: ["CREATE", "DELETE"] };
    const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [NOTE_CHANGE] });
    await watch.poll();
    await bucket.remove("in/monday/");
    await watch.poll();

    expect(await watch.runs()).toEqual(["CREATE in/monday/", "DELETE in/monday/"]);
  });
}
