import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stores } from "../support/service.ts";
import { type CloudBucket, clouds } from "./support/buckets.ts";
import { task, watching } from "./support/watching.ts";

const KEYS = ["a", "b/c", "d é"];
const key = fc.constantFrom(...KEYS);

// A notification may name any key at any time, which covers the lost, the doubled and the reordered alike.
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ write: key }) },
  { weight: 2, arbitrary: fc.record({ remove: key }) },
  { weight: 5, arbitrary: fc.record({ notify: fc.array(key, { maxLength: 4 }), poll: fc.boolean() }) },
  { weight: 1, arbitrary: fc.record({ restart: fc.constant(true) }) },
);

/** What should have run: one change for each difference between a key's state and the last look at it. */
class Model {
  readonly sizes = new Map<string, number>();
  readonly looked = new Map<string, number | undefined>();
  readonly expected: string[] = [];

  look(keys: string[]) {
    for (const key of keys) {
      const [before, now] = [this.looked.get(key), this.sizes.get(key)];
      if (before !== now)
        this.expected.push(now ? `${before ? "UPDATE" : "CREATE"} ${key} ${now}` : `DELETE ${key} ${before}`);
      this.looked.set(key, now);
    }
  }
}

const NOTE = task("{{ trigger.object.changeType }} {{ trigger.object.key }} {{ trigger.object.size }}");
const notify = (bucket: CloudBucket, key: string, index: number) =>
  bucket.notification(key, index % 2 ? "removed" : "written");

for (const { name, skip, create } of clouds) {
  describe.skipIf(skip).each(stores)(`a trigger on ${name}, with $name`, (store) => {
    it("runs each version that it could see exactly once, however polls, notifications and restarts mix", async () => {
      const property = fc.property(fc.array(step, { minLength: 30, maxLength: 40 }), async (steps) => {
        const bucket = await create();
        const keys = { on: ["CREATE_OR_UPDATE", "DELETE"], notifications: { key: "key" } };
        const watch = await watching({ ...bucket.trigger, ...keys }, { tasks: [NOTE] }, { store });
        const model = new Model();
        for (const [index, step] of [...steps, { restart: true }].entries()) {
          if ("write" in step) {
            await bucket.put(step.write, "x".repeat(index + 1));
            model.sizes.set(step.write, index + 1);
          } else if ("remove" in step) {
            await bucket.remove(step.remove);
            model.sizes.delete(step.remove);
          } else if ("notify" in step) {
            const pushes = step.notify.map((key, index) => watch.service.push(notify(bucket, key, index)));
            await Promise.all([...pushes, step.poll && watch.poll()]);
            model.look(step.poll ? KEYS : step.notify);
          } else {
            await watch.restart();
            model.look(KEYS);
          }
          expect((await watch.runs()).sort()).toEqual(model.expected.toSorted());
        }
        await watch.service.stop();
      });
      await fc.assert(property, { numRuns: 3, endOnFailure: true });
    });

    it("runs and archives each upload once while uploads, moves, polls and notifications race", async () => {
      const bucket = await create();
      const moves = { prefix: "in/", action: "MOVE", moveTo: bucket.place("done"), allowConcurrent: true };
      const keys = { ...moves, on: ["CREATE_OR_UPDATE", "DELETE"], notifications: { key: "key" } };
      const watch = await watching({ ...bucket.trigger, ...keys }, {}, { store });
      const names = Array.from({ length: 30 }, (_, index) => String(100 + index));
      let uploading = true;
      const polling = (async () => {
        while (uploading) await watch.poll();
      })();
      for (const [index, name] of names.entries()) {
        await bucket.put(`in/${name}`, name);
        await Promise.all(
          names
            .slice(Math.max(0, index - 2), index + 1)
            .map((told) => watch.service.push(bucket.notification(`in/${told}`))),
        );
      }
      uploading = false;
      await polling;
      await watch.runs();
      await watch.poll();

      expect((await watch.runs()).sort()).toEqual(names.map((name) => `in/${name}`));
      expect(await bucket.contents()).toEqual(Object.fromEntries(names.map((name) => [`done/${name}`, name])));
    });
  });
}
