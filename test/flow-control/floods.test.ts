import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { replayEvent } from "../../src/intake/starts.ts";
import { pauseTrigger, resumeTrigger } from "../../src/intake/trigger-jobs.ts";
import { defineTrigger } from "../../src/plugin/trigger.ts";
import { findEvent } from "../../src/store/queries/events.ts";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const numbers = (first: number, beyond: number) => Array.from({ length: beyond - first }, (_, index) => first + index);

const numbered = defineTrigger({
  type: "test.Numbered",
  summary: "Emits a stretch of numbers at once.",
  config: z.strictObject({}),
  event: z.object({ n: z.int(), text: z.string() }),
  examples: [],
  concurrent: false,
  pushKey: () => "key",
  async receive({ request, emit }) {
    const { first, beyond, stream, era } = JSON.parse(String(await request.body()));
    const events = numbers(first, beyond).map((n) => ({
      serial: { stream, number: n, stamp: `${era} ${Math.floor(n / 7)}` },
      data: { n, text: "two,\nlines" },
    }));
    return { status: 200, body: JSON.stringify(await emit(events)) };
  },
});

const flow = (keys: object) => ({
  triggers: [{ id: "hook", type: "test.Numbered", ...keys }],
  tasks: [{ id: "see", type: "test.Probe", value: "{% for event in trigger.events %}{{ event.n }} {% endfor %}" }],
});

describe.each(stores)("a flood of numbered events for a batch on $name", (store) => {
  async function setUp(keys: object, settings = {}) {
    const clock = manualClock();
    const { plugin, values } = probe();
    const service = await startService({ store, clock, settings, plugins: [plugin, numbered] });
    await service.deploy(flow(keys));
    return Object.assign(service, {
      async send(first: number, beyond: number, { stream = "orders/0", era = "first" } = {}): Promise<string[]> {
        const admissions = (await service.push({ first, beyond, stream, era })).json();
        return admissions.map(({ outcome }) => outcome);
      },
      batches: () => values().map((value) => value.trim().split(" ").map(Number)),
      async pass(seconds: number) {
        for (let second = 0; second < seconds; second++) {
          await service.idle();
          clock.advance("PT1S");
        }
        await service.idle();
      },
      async runOut() {
        await service.idle();
        clock.advance("PT5M");
        await service.idle();
      },
    });
  }

  it("is cut into batches in order with the events that came alone, and leaves only the batches stored", async () => {
    await using test = await setUp({ batch: { size: 400 } });
    await test.send(0, 3);
    await test.send(3, 1000);
    await expect.poll(test.batches).toEqual([numbers(0, 400), numbers(400, 800)]);
    const waiting = (await test.events()).filter(({ executionId }) => executionId === null);
    expect(waiting).toMatchObject([{ outcome: "BATCHED", reason: expect.stringContaining("247 events") }]);

    await test.restart();
    await test.runOut();
    expect(test.batches()[2]).toEqual(numbers(800, 1000));
    expect(await test.events()).toHaveLength(3 + 3);
    expect(await test.query("SELECT * FROM batch_places")).toEqual([]);
  });

  it("runs each event once, however the deliveries overlap", async () => {
    await using test = await setUp({ batch: { size: 130 } });
    const delivery = fc.tuple(fc.nat(600), fc.constantFrom(1, 20, 100, 260));
    const rounds = await fc.sample(fc.array(delivery, { maxLength: 6 }), { seed: 7, numRuns: 8 });
    for (const [round, deliveries] of rounds.entries()) {
      const before = test.batches().length;
      const stream = `orders/${round}`;
      await Promise.all(deliveries.slice(0, 2).map(([first, count]) => test.send(first, first + count, { stream })));
      for (const [first, count] of deliveries) await test.send(first, first + count, { stream });
      await test.runOut();

      const sent = new Set(deliveries.flatMap(([first, count]) => numbers(first, first + count)));
      expect(test.batches().slice(before).flat().sort()).toEqual([...sent].sort());
    }
  });

  it("is not mistaken for the flood that had its numbers before the stream was made anew", async () => {
    await using test = await setUp({ batch: { size: 200 } });
    await test.send(0, 200);
    expect(await test.send(199, 201)).toEqual(["DUPLICATE", "BATCHED"]);
    expect(await test.send(0, 199, { era: "second" })).not.toContain("DUPLICATE");
    await expect.poll(test.batches).toEqual([numbers(0, 200), [200, ...numbers(0, 199)]]);
  });

  it("is known again for as long as it waits, even past the retention", async () => {
    await using test = await setUp({ batch: { size: 150, maxWait: "PT1H" } }, { retention: 2000 });
    await test.send(0, 100);
    await test.pass(4);
    expect(await test.send(99, 100)).toEqual(["DUPLICATE"]);

    await test.send(100, 150);
    await test.pass(2);
    expect(await test.query("SELECT * FROM serial_spans")).toEqual([]);
  });

  it("is gathered by key, and each event that a filter stops has its own outcome", async () => {
    await using test = await setUp({ when: "{{ trigger.n % 100 != 1 }}", batch: { key: "{{ trigger.n % 2 }}" } });
    await test.send(0, 200);
    const filtered = (await test.events()).filter(({ outcome }) => outcome === "FILTERED");
    expect(filtered.map(({ data }) => data.n)).toEqual([1, 101]);

    await test.runOut();
    const passed = numbers(0, 200).filter((n) => n % 100 !== 1);
    expect(test.batches().sort()).toEqual([passed.filter((n) => n % 2 === 0), passed.filter((n) => n % 2 === 1)]);
  });

  it("is held one by one while its trigger is paused", async () => {
    await using test = await setUp({ batch: { size: 150 } });
    const hook = { flow: "test/flow", triggerId: "hook" };
    await test.service.store.commitAll(pauseTrigger(hook, "A test paused it."));
    expect(new Set(await test.send(0, 150))).toEqual(new Set(["HELD"]));
    await test.service.store.commitAll(resumeTrigger(hook));
    await expect.poll(test.batches).toEqual([numbers(0, 150)]);
  });

  it("follows an `until` that is added while it waits, and runs only once when it is replayed", async () => {
    await using test = await setUp({ batch: { size: 1000 } });
    await test.send(0, 300);
    await replayEvent(test.service, await findEvent(test.service.store.read, (await test.events())[1].id));
    await test.deploy(flow({ batch: { until: "{{ trigger.count == 125 }}" } }));
    await test.runOut();
    expect(test.batches()).toEqual([numbers(250, 300), numbers(0, 125), numbers(125, 250)]);
  });
});
