import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { pauseTrigger, resumeTrigger } from "../../src/intake/trigger-jobs.ts";
import { defineTrigger } from "../../src/plugin/trigger.ts";
import { manualClock } from "../support/clock.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService, stores } from "../support/service.ts";

/** A polled source that counts up, and keeps its place in a mark. */
const counter = defineTrigger({
  type: "test.Counter",
  summary: "Emits the next number at each poll.",
  config: z.strictObject({
    name: z.string().default("default"),
    password: z.string().optional(),
    every: z.int().default(60_000),
  }),
  event: z.object({ count: z.int() }),
  examples: [],
  concurrent: false,
  source: ({ name }) => name,
  pollInterval: ({ every }) => every,
  async poll({ marks, emit }) {
    const count = Number((await marks.get(["count"])).get("count") ?? 0) + 1;
    await emit([{ data: { count } }], [{ key: "count", value: `${count}` }]);
  },
});

const counting = (keys = {}) => ({ triggers: [{ id: "count", type: "test.Counter", ...keys }] });

describe.each(stores)("a polling trigger on $name", (store) => {
  async function start(settings = {}) {
    const clock = manualClock("2030-01-01T08:30:00Z");
    const service = await startService({ store, clock, plugins: [counter], settings });
    const counts = async () => (await service.events()).map(({ data }) => data.count);
    return Object.assign(service, { clock, counts });
  }

  it("keeps its state across revisions and restarts, and afresh for another source", async () => {
    await using service = await start();
    await service.deploy(counting());
    await expect.poll(service.counts).toEqual([1]);

    await service.restart();
    await expect.poll(service.counts).toEqual([1, 2]);
    await service.deploy(counting({ id: "renamed", stateKey: "count" }));
    await expect.poll(service.counts).toEqual([1, 2, 3]);
    await service.deploy(counting({ name: "another" }));
    await expect.poll(service.counts).toEqual([1, 2, 3, 1]);
  });

  it("polls on at its interval after the clock is set back", async () => {
    await using service = await start();
    await service.deploy(counting());
    await expect.poll(async () => (await service.trigger("count")).next).toBe(service.clock.now() + 60_000);

    service.clock.set("2030-01-01T07:30:00Z");
    service.clock.advance("PT1M");

    await expect.poll(service.counts).toHaveLength(2);
  });

  it("rests a second between polls when its interval is zero", async () => {
    const clock = manualClock("2030-01-01T00:00:00Z");
    await using service = await startService({ store, clock, plugins: [counter] });
    await service.deploy(counting({ every: 0 }));

    await expect.poll(async () => (await service.trigger("count")).next).toBe(clock.now() + 1000);
    expect(await service.events()).toHaveLength(1);
  });

  it("shows a missing secret in its health, and recovers unaided once it is there", async () => {
    const secretsDir = scratchFolder();
    await using service = await start({ secretsDir });
    await service.deploy(counting({ password: "{{ secret('LATE') }}" }));
    await expect
      .poll(() => service.trigger("count"))
      .toMatchObject({
        failingSince: expect.any(Number),
        lastError: expect.stringContaining("LATE"),
        lastSuccess: null,
      });

    await writeFile(join(secretsDir, "LATE"), "now it is here");
    service.clock.advance("PT1S");

    await expect
      .poll(() => service.trigger("count"))
      .toMatchObject({ failingSince: null, lastSuccess: expect.any(Number) });
    expect(await service.counts()).toEqual([1]);
  });

  it("is put off, with nothing marked seen, while a filter that reads no event does not hold", async () => {
    await using service = await start();
    await service.deploy(counting({ when: "{{ now() | date('HH') == '09' }}" }));
    await expect.poll(() => service.trigger("count")).toMatchObject({ warning: expect.stringContaining("put off") });
    expect(await service.events()).toEqual([]);

    service.clock.advance("PT30M");

    await expect.poll(service.counts).toEqual([1]);
  });

  it("polls once a filter that put it off holds, however long its interval is", async () => {
    await using service = await start();
    await service.deploy(counting({ every: 24 * 3_600_000, when: "{{ now() | date('HH') == '09' }}" }));
    await expect.poll(() => service.trigger("count")).toMatchObject({ warning: expect.stringContaining("put off") });

    service.clock.advance("PT30M");

    await expect.poll(service.counts).toEqual([1]);
  });

  it("stops while paused, goes on when resumed, and ends with its flow", async () => {
    await using service = await start();
    const trigger = { flow: "test/flow", triggerId: "count" };
    const sourceJobs = () => service.query("SELECT id FROM jobs WHERE kind = 'source'");
    await service.deploy(counting());
    await expect.poll(service.counts).toEqual([1]);

    await service.service.store.commitAll(pauseTrigger(trigger, "For a test."));
    await expect.poll(sourceJobs).toEqual([]);
    await service.service.store.commitAll(resumeTrigger(trigger));
    await expect.poll(service.counts).toEqual([1, 2]);
    await service.undeploy();

    await expect.poll(sourceJobs).toEqual([]);
  });
});
