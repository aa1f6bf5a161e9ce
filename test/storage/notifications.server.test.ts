import { describe, expect, it, vi } from "vitest";
import { TriplineError } from "../../src/model/problem.ts";
import { startFaultProxy } from "../support/servers/fault-proxy.ts";
import { clouds } from "./support/buckets.ts";
import { HOLD, NOTE_CHANGE, watching } from "./support/watching.ts";

const PUSHED = { notifications: { key: "key" } };

for (const { name, skip, create } of clouds) {
  describe.skipIf(skip)(`a notification from ${name}`, () => {
    it("starts the flow before any listing, and once however often it comes", async () => {
      const bucket = await create();
      const watch = await watching({ ...bucket.trigger, ...PUSHED });
      await bucket.put("in/q1 a+b.csv", "x");
      const replies = await Promise.all([1, 2, 3].map(() => watch.service.push(bucket.notification("in/q1 a+b.csv"))));
      expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
      expect(await watch.runs()).toEqual(["in/q1 a+b.csv"]);
      await watch.poll();

      expect(await watch.runs()).toHaveLength(1);
      expect((await watch.outcomes()).sort()).toEqual(["DUPLICATE", "DUPLICATE", "STARTED"]);
    });

    it("starts nothing when a listing got there first", async () => {
      const bucket = await create();
      await bucket.put("a", "x");
      const watch = await watching({ ...bucket.trigger, ...PUSHED });
      await watch.service.push(bucket.notification("a"));

      expect(await watch.runs()).toEqual(["a"]);
      expect(await watch.outcomes()).toEqual(["STARTED", "DUPLICATE"]);
    });

    it("is answered once it is stored, while its flow still runs", async () => {
      const bucket = await create();
      const watch = await watching({ ...bucket.trigger, ...PUSHED }, { tasks: [HOLD] });
      await bucket.put("a", "x");

      expect(await watch.service.push(bucket.notification("a"))).toMatchObject({ status: 200 });
      expect(await watch.service.states()).toEqual(["RUNNING"]);
    });

    it("is believed no further than the store bears it out", async () => {
      const bucket = await create();
      await bucket.put("here", "x");
      const watch = await watching(
        { ...bucket.trigger, ...PUSHED, on: ["CREATE", "DELETE"] },
        { tasks: [NOTE_CHANGE] },
      );
      await watch.service.push(bucket.notification("here", "removed"));
      await watch.service.push(bucket.notification("never there"));
      await bucket.remove("here");
      await watch.service.push(bucket.notification("here", "written"));
      await watch.service.push(bucket.notification("here", "removed"));
      await watch.poll();

      expect(await watch.runs()).toEqual(["CREATE here", "DELETE here"]);
      expect((await watch.service.events())[2]).toMatchObject({
        outcome: "FILTERED",
        subject: bucket.address("never there"),
        reason: expect.stringContaining("already gone"),
      });
    });

    it("starts nothing for another bucket, a filtered key or an impossible one", async () => {
      const [bucket, other] = [await create(), await create()];
      const watch = await watching({ ...bucket.trigger, ...PUSHED, suffix: ".csv" });
      for (const each of [bucket, other]) for (const key of ["a.csv", "a.txt"]) await each.put(key, "x");
      await watch.service.push(other.notification("a.csv"));
      await watch.service.push(bucket.notification("a.txt"));
      await watch.service.push(bucket.notification(`../${other.name}/a.csv`));
      await watch.service.push(bucket.notification(`${"a".repeat(5000)}.csv`));

      expect(await watch.runs()).toEqual([]);
      expect(await watch.outcomes()).toEqual(["FILTERED", "FILTERED", "INVALID", "INVALID"]);
    });

    it("is the only way in with `poll: false`, also for the delete of an object never seen", async () => {
      const bucket = await create();
      await bucket.put("old", "x");
      await bucket.put("unannounced", "x");
      const keys = { ...PUSHED, poll: false, on: ["CREATE", "DELETE"] };
      const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [NOTE_CHANGE] });
      await bucket.remove("old");
      for (let delivery = 0; delivery < 2; delivery++) await watch.service.push(bucket.notification("old", "removed"));
      expect(await watch.runs()).toEqual(["DELETE old"]);

      watch.clock.advance("P1D");
      await expect.poll(() => watch.marks()).toEqual([]);
    });

    it("is refused for now when the bucket cannot be reached, which shows in the health, and runs on its retry", async () => {
      const bucket = await create();
      await using proxy = await startFaultProxy(bucket.port);
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(proxy.port), ...PUSHED });
      await bucket.put("a", "x");
      proxy.cut();
      await expect(watch.service.push(bucket.notification("a"))).rejects.toMatchObject({ kind: "unavailable" });
      expect(await watch.health()).toMatchObject({ failingSince: watch.clock.now() });
      proxy.heal();
      await watch.service.push(bucket.notification("a"));

      expect(await watch.runs()).toEqual(["a"]);
      expect(await watch.health()).toMatchObject({ failingSince: null });
    });

    it("is refused for now when the database is down, and runs on its retry", async () => {
      const bucket = await create();
      const watch = await watching({ ...bucket.trigger, ...PUSHED });
      await bucket.put("a", "x");
      await watch.service.idle();
      const down = new TriplineError("store.down", { problem: "The database is down.", kind: "unavailable" });
      vi.spyOn(watch.service.service.store, "commit").mockRejectedValueOnce(down);
      await expect(watch.service.push(bucket.notification("a"))).rejects.toMatchObject({ kind: "unavailable" });
      await watch.service.push(bucket.notification("a"));

      expect(await watch.runs()).toEqual(["a"]);
    });

    it("is kept as invalid when it is not JSON", async () => {
      const bucket = await create();
      const watch = await watching({ ...bucket.trigger, ...PUSHED });

      expect(await watch.service.push("<html>")).toMatchObject({ status: 400 });
      expect(await watch.service.events()).toMatchObject([{ outcome: "INVALID", data: { body: "<html>" } }]);
    });
  });
}
