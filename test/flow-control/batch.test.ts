import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { firstCut } from "../../src/intake/batches/cut.ts";
import { replayEvent } from "../../src/intake/starts.ts";
import { pauseTrigger, resumeTrigger } from "../../src/intake/trigger-jobs.ts";
import type { AnyDefinition } from "../../src/plugin/catalogue.ts";
import { defineTrigger } from "../../src/plugin/trigger.ts";
import { findEvent } from "../../src/store/queries/events.ts";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const NAMES = "{{ trigger.closedBy }}:{% for event in trigger.events %}{{ event.body.n }}{% endfor %}";

const batching = (batch: object, { trigger = {}, task = {} }: Record<string, object> = {}) => ({
  triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key", batch, ...trigger }],
  tasks: [{ id: "see", type: "test.Probe", value: NAMES, ...task }],
});

describe.each(stores)("a batch on $name", (store) => {
  async function setUp(flow: Record<string, unknown>, plugins: AnyDefinition[] = []) {
    const clock = manualClock();
    const { plugin, values, calls } = probe();
    const service = await startService({ store, clock, plugins: [plugin, ...plugins] });
    await service.deploy(flow);
    const send = async (...names: (string | number)[]) => {
      for (const n of names) await service.push({ n });
    };
    const pass = async (time: string) => {
      clock.advance(time);
      await service.idle();
    };
    const replay = async (id: string) => replayEvent(service.service, await findEvent(service.service.store.read, id));
    return { service, clock, send, pass, replay, values, calls, [Symbol.asyncDispose]: () => service.stop() };
  }

  it("closes at its size, and what is left after the longest wait, also across a restart", async () => {
    await using test = await setUp(batching({ size: 3, maxWait: "PT1M" }));
    expect((await test.service.push({ n: 1 })).status).toBe(202);
    await test.send(2, 3, 4);
    await test.pass("PT59S");
    expect(test.values()).toEqual(["size:123"]);

    await test.service.restart();
    await test.send(5);
    await test.pass("PT1S");
    await expect.poll(test.values).toEqual(["size:123", "maxWait:45"]);
    const [first, second] = (await test.service.executions()).map(({ id }) => id);
    const members = (await test.service.events()).filter(({ outcome }) => outcome === "BATCHED");
    expect(members.map(({ executionId }) => executionId)).toEqual([first, first, first, second, second]);
    expect(await test.service.query("SELECT * FROM batch_queues")).toEqual([]);
  });

  it("waits for quiet, for each key apart", async () => {
    await using test = await setUp(batching({ quiet: "PT10S", key: "{{ trigger.body.n % 2 }}" }));
    await test.send(1, 2);
    await test.pass("PT9S");
    await test.send(3);
    await test.pass("PT9S");
    await expect.poll(test.values).toEqual(["quiet:2"]);
    await test.pass("PT1S");
    await expect.poll(test.values).toEqual(["quiet:2", "quiet:13"]);
  });

  it("closes on the event that completes its set, and runs nothing for a set that stays incomplete", async () => {
    const until = "{{ trigger.events[1].body.n == 'b' }}";
    await using test = await setUp(batching({ until, maxWait: "PT1H" }));
    await test.service.deploy({ id: "watch", triggers: [{ id: "alert", type: "core.trigger.Alert" }] });
    await test.send("a", "b", "c");
    await expect.poll(test.values).toEqual(["until:ab"]);

    await test.pass("PT1H");
    await expect.poll(() => test.service.events("test/watch")).toMatchObject([{ data: { kind: "EVENT_MISSING" } }]);
    const [member, whole] = (await test.service.events("test/flow")).filter(({ outcome }) => outcome === "FILTERED");
    expect(member?.reason).toContain("maxWait ran out before `until` held");
    expect(test.values()).toEqual(["until:ab"]);

    await test.replay(whole.id);
    await expect.poll(test.values).toEqual(["until:ab", "maxWait:c"]);
  });

  it("puts each of thousands of events in one batch, in order, and leaves out duplicates", async () => {
    const value = "{{ trigger.events[0].body.n }}+{{ trigger.count }}";
    await using test = await setUp(batching({ size: 1000 }, { trigger: { allowConcurrent: false }, task: { value } }));
    const numbers = Array.from({ length: 3000 }, (_, n) => n);
    const send = (n: number) => test.service.push({ n }, { headers: { "Idempotency-Key": `k${n}` } });
    await Promise.all([...numbers, ...numbers.slice(0, 500)].map(send));
    await expect.poll(test.values).toEqual(["0+1000", "1000+1000", "2000+1000"]);
  });

  it("takes in held events on resume, and follows a new revision's size", async () => {
    await using test = await setUp(batching({ size: 10 }));
    const hook = { flow: "test/flow", triggerId: "hook" };
    await test.service.service.store.commitAll(pauseTrigger(hook, "A test paused it."));
    await test.send(1, 2, 3);
    await test.service.service.store.commitAll(resumeTrigger(hook));
    await test.service.idle();
    expect(test.values()).toEqual([]);
    await test.service.deploy(batching({ size: 3 }));
    await expect.poll(test.values).toEqual(["size:123"]);
  });

  it("lets a replayed event run alone and only once, and finishes after its flow is removed", async () => {
    await using test = await setUp(batching({ maxWait: "PT1M" }));
    await test.send(1, 2);
    await test.replay((await test.service.events())[0].id);
    await expect.poll(test.values).toEqual(["replay:1"]);
    await test.service.undeploy();
    await test.pass("PT1M");
    await expect.poll(test.values).toEqual(["replay:1", "maxWait:2"]);
  });

  it("keeps its events from being pruned while they wait and while its execution is kept", async () => {
    await using test = await setUp(batching({ size: 2 }));
    await test.send(1, 2, 3);
    await expect.poll(test.values).toEqual(["size:12"]);
    await test.service.idle();
    const { store } = test.service.service;
    const pruneEvents = async () =>
      store.commit({ kind: "pruneEvents", ids: (await test.service.events()).map(({ id }) => id) });
    expect(await pruneEvents()).toEqual([]);

    await store.commit({ kind: "pruneExecutions", ids: (await test.service.executions()).map(({ id }) => id) });
    await pruneEvents();
    expect(await test.service.events()).toMatchObject([{ outcome: "BATCHED", data: { rawBody: '{"n":3}' } }]);
  });

  it("lets its execution read its events' files", async () => {
    const value = "{% for event in trigger.events %}{{ read(event.uri) }}{% endfor %}";
    await using test = await setUp(batching({ size: 2 }, { trigger: { fetchType: "STORE" }, task: { value } }));
    await test.service.push("one");
    await test.service.push("two");
    await expect.poll(test.values).toEqual(["onetwo"]);
  });

  it("is kept as INVALID when its inputs are not valid", async () => {
    const flow = batching({ size: 1 }, { trigger: { inputs: { n: "{{ trigger.events[0].body.n }}" } } });
    await using test = await setUp({ ...flow, inputs: [{ id: "n", type: "INT" }] });
    await test.send("x", 7);
    await expect.poll(test.values).toEqual(["size:7"]);
    expect((await test.service.events())[0]).toMatchObject({
      outcome: "INVALID",
      reason: expect.stringMatching(/could not start/),
    });
  });

  it("drops superseded events, and follows up each of the others until that works", async () => {
    const followedUp: unknown[] = [];
    let refusals = 1;
    const source = defineTrigger({
      type: "test.Source",
      summary: "Takes the events that it is sent.",
      config: z.strictObject({}),
      event: z.object({}),
      examples: [],
      concurrent: false,
      pushKey: () => "key",
      async receive({ request, emit }) {
        const { n, supersedes } = JSON.parse(String(await request.body()));
        return { status: 200, body: JSON.stringify(await emit([{ data: { body: { n } }, supersedes }])) };
      },
      followUp: {
        wanted: () => true,
        async after({ data: { body } }) {
          const { n } = z.object({ n: z.number() }).parse(body);
          if (n === 2 && refusals-- > 0) throw new Error("Not now.");
          followedUp.push(n);
        },
      },
    });
    const flow = {
      triggers: [{ id: "hook", type: "test.Source", batch: { size: 3 } }],
      tasks: [{ id: "see", type: "test.Probe", value: NAMES, hold: true }],
    };
    await using test = await setUp(flow, [source]);
    const send = async (n: number, supersedes?: string) =>
      (await test.service.push({ n, supersedes })).json()[0].eventId;

    await send(2, await send(1));
    await send(3);
    const inClosedBatch = await send(4);
    await test.send(5, 6);
    await expect.poll(() => test.service.states()).toEqual(["RUNNING", "QUEUED"]);
    await send(7, inClosedBatch);

    test.calls[0]?.release();
    await expect.poll(test.values).toEqual(["size:23", "size:56"]);
    await expect.poll(async () => (await test.service.trigger("hook")).lastError).toContain("Not now.");
    expect(followedUp).toEqual([3]);
    await expect.poll(() => test.clock.advance("PT1S") ?? followedUp).toEqual([3, 2]);
  });
});

it("cuts the same batches whenever it looks, and within the rules", async () => {
  const rules = fc.record({
    size: fc.integer({ min: 1, max: 9 }),
    maxWait: fc.integer({ min: 1, max: 30 }),
    quiet: fc.integer({ min: 1, max: 12 }),
  });
  await fc.assert(
    fc.property(fc.array(fc.nat(10), { minLength: 1 }), rules, (gaps, rule) => {
      let time = 0;
      const places = gaps.map((gap, place) => {
        time += gap;
        return { place, joinedAt: time, size: 1 };
      });
      const late = firstCut(places, rule, { now: time + 1000, maxBytes: 100 });
      const members = places.slice(0, late.count);
      expect(members.length).toBeLessThanOrEqual(rule.size);
      expect(members.at(-1).joinedAt - members[0].joinedAt).toBeLessThan(rule.maxWait);
      expect(firstCut(members, rule, { now: late.dueAt, maxBytes: 100 })).toEqual(late);
    }),
  );
});
