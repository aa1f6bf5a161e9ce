import { describe, expect, it } from "vitest";
import { startFaultProxy } from "../support/servers/fault-proxy.ts";
import { clouds, everyStore } from "./support/buckets.ts";
import { HOLD, NOTE_CHANGE, READ, task, watching } from "./support/watching.ts";

const FAIL = task("failed", { id: "fail", failures: 1 });

for (const { name, skip, create } of everyStore) {
  describe.skipIf(skip)(`what becomes of an object in ${name}`, () => {
    it("is moved after its run, below the watched prefix too, and fires neither again nor as deleted", async () => {
      const bucket = await create();
      await bucket.put("in/eu/a b+c%.csv", "content");
      const keys = { prefix: "in/", on: ["CREATE", "DELETE"], action: "MOVE", moveTo: bucket.place("in/done") };
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [HOLD, READ] });
      await watch.holding();
      expect(await bucket.contents()).toEqual({ "in/eu/a b+c%.csv": "content" });
      await watch.release();
      await watch.runs();
      await watch.poll();
      await watch.poll();

      expect(await watch.runs()).toEqual(["content"]);
      expect(await bucket.contents()).toEqual({ "in/done/eu/a b+c%.csv": "content" });
      expect(await watch.marks()).toEqual([]);
    });

    it("gets a suffix rather than overwrite other content, and is read from there", async () => {
      const bucket = await create();
      await bucket.put("done/a.csv.gz", "earlier");
      await bucket.put("in/a.csv.gz", "later");
      const keys = { prefix: "in/", action: "MOVE", actionAt: "START", moveTo: bucket.place("done/") };
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [READ] });

      expect(await watch.runs()).toEqual(["later"]);
      const [{ id }] = await watch.service.events();
      expect(await bucket.contents()).toEqual({ "done/a.csv.gz": "earlier", [`done/a-${id}.csv.gz`]: "later" });
    });

    it("is read from the dated folder of the day it arrived, also on a later day", async () => {
      const bucket = await create();
      await bucket.put("in/a", "content");
      const moveTo = bucket.place("done/{{ now() | date('yyyy-MM-dd') }}");
      const keys = { prefix: "in/", action: "MOVE", actionAt: "START", moveTo };
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [HOLD, READ] });
      await watch.holding();
      const day = new Date(watch.clock.now()).toISOString().slice(0, 10);
      watch.clock.advance(2 * 24 * 60 * 60_000);
      await watch.release();

      expect(await watch.runs()).toEqual(["content"]);
      expect(await bucket.contents()).toEqual({ [`done/${day}/a`]: "content" });
    });

    it("fires again when the same bytes arrive after it was deleted", async () => {
      const bucket = await create();
      const watch = await watching({ ...bucket.trigger, on: "CREATE", action: "DELETE" });
      for (let round = 0; round < 2; round++) {
        await bucket.put("a", "same");
        await watch.poll();
        await watch.runs();
      }

      expect(await watch.runs()).toEqual(["a", "a"]);
      expect(await bucket.contents()).toEqual({});
    });

    it("stays readable when it is deleted before the first task", async () => {
      const bucket = await create();
      await bucket.put("a", "content");
      const watch = await watching({ ...bucket.trigger, action: "DELETE", actionAt: "START" }, { tasks: [HOLD, READ] });
      await watch.holding();
      expect(await bucket.contents()).toEqual({});
      await watch.release();

      expect(await watch.runs()).toEqual(["content"]);
    });

    it("is read and moved along with the others of its batch", async () => {
      const bucket = await create();
      for (const key of ["a", "b"]) await bucket.put(`in/${key}`, key);
      const keys = { prefix: "in/", batch: { size: 2, maxWait: "PT1H" }, action: "MOVE", moveTo: bucket.place("done") };
      const readAll = task("{% for event in trigger.events %}{{ read(event.object.uri) }}{% endfor %}");
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [readAll] });

      expect(await watch.runs()).toEqual(["ab"]);
      expect(await bucket.contents()).toEqual({ "done/a": "a", "done/b": "b" });
    });

    it("stays in place when its run fails", async () => {
      const bucket = await create();
      await bucket.put("a", "content");
      const watch = await watching({ ...bucket.trigger, action: "DELETE" }, { tasks: [READ, FAIL] });
      await watch.runs();
      await watch.poll();

      expect(await watch.runs()).toEqual(["content", "failed"]);
      expect(await bucket.contents()).toEqual({ a: "content" });
    });

    it.each(["SUCCESS", "START"])("goes into quarantine when its run fails, with actionAt %s", async (actionAt) => {
      const bucket = await create();
      await bucket.put("in/a", "content");
      const moves = {
        action: "MOVE",
        actionAt,
        moveTo: bucket.place("done"),
        onFailure: { moveTo: bucket.place("failed") },
      };
      const watch = await watching({ ...bucket.trigger, prefix: "in/", ...moves }, { tasks: [FAIL] });
      await watch.runs();

      expect(await bucket.contents()).toEqual({ "failed/a": "content" });
    });

    it.each(["MOVE", "DELETE"])("is spared a %s when it was overwritten during the run", async (action) => {
      const bucket = await create();
      await bucket.put("in/a", "old");
      const keys = { prefix: "in/", action, moveTo: action === "MOVE" ? bucket.place("done") : undefined };
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [HOLD, NOTE_CHANGE] });
      await watch.holding();
      await bucket.put("in/a", "newer");
      await watch.release();
      await watch.runs();
      expect(await bucket.contents()).toEqual({ "in/a": "newer" });
      await watch.poll();
      await watch.release();

      expect(await watch.runs()).toEqual(["CREATE in/a", "UPDATE in/a"]);
    });
  });
}

for (const { name, skip, create } of clouds) {
  describe.skipIf(skip)(`a move in ${name} that is cut short`, () => {
    it.each([
      ["before the copy", "dropBefore", /^PUT /],
      ["after the copy", "dropAfter", /^PUT /],
      ["before the delete", "dropBefore", /^DELETE /],
      ["after the delete", "dropAfter", /^DELETE /],
    ] as const)("%s is finished after a restart, and fires nothing", async (_step, drop, request) => {
      const bucket = await create();
      await using proxy = await startFaultProxy(bucket.port);
      await bucket.put("in/a", "content");
      const keys = { prefix: "in/", on: ["CREATE_OR_UPDATE", "DELETE"], action: "MOVE", moveTo: bucket.place("done") };
      const watch = await watching(
        { ...bucket.trigger, ...bucket.connection(proxy.port), ...keys },
        { tasks: [HOLD, NOTE_CHANGE] },
      );
      const dropped = proxy[drop](request);
      await watch.release();
      await dropped;
      proxy.cut();
      await watch.restart(async () => proxy.heal());
      await watch.poll();

      await expect.poll(() => bucket.contents()).toEqual({ "done/a": "content" });
      await watch.runs();
      await watch.poll();
      expect(await watch.runs()).toEqual(["CREATE in/a"]);
      expect(await watch.marks()).toEqual([]);
    });
  });
}
