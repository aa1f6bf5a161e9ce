import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { limitsOf } from "../../src/flow/gates.ts";
import { gateId } from "../../src/model/gates.ts";
import { newId } from "../../src/model/ids.ts";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const limited = (limits: object, task: object = {}) => ({
  ...limits,
  triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key" }],
  tasks: [{ id: "see", type: "test.Probe", value: "{{ trigger.body.name }}", ...task }],
});
const CUSTOMER = "{{ trigger.body.customer }}";
const holdsFirst = { hold: "{{ trigger.body.name == 'n0' }}" };

describe.each(stores)("a flow's limits on $name", (store) => {
  async function setUp(flow: Record<string, unknown>, settings = {}) {
    const clock = manualClock();
    const { plugin, values, calls } = probe();
    const service = await startService({ store, clock, plugins: [plugin], settings });
    await service.deploy(flow);
    /** "a1" is the first event of customer a. */
    const send = async (...names: string[]) => {
      for (const name of names) await service.push({ name, customer: name[0] });
    };
    const pass = async (time: string) => {
      clock.advance(time);
      await service.idle();
    };
    const release = (name: string) => calls.findLast(({ value }) => value === name)?.release();
    const revise = async (revised: Record<string, unknown>) => {
      await service.deploy(revised);
      const isSettled = async () =>
        service.service.store.idle && (await service.query("SELECT id FROM jobs WHERE kind = 'regate'")).length === 0;
      await expect.poll(isSettled).toBe(true);
    };
    return { service, clock, revise, send, pass, release, values, [Symbol.asyncDispose]: () => service.stop() };
  }

  it("run each key in order and the keys side by side, up to the total", async () => {
    await using test = await setUp(limited({ concurrency: { limit: 1, key: CUSTOMER, total: 2 } }, { hold: true }));
    await test.send("a1", "a2", "a3", "b1", "c1");
    await expect.poll(test.values).toEqual(["a1", "b1"]);
    expect(await test.service.states()).toEqual(["RUNNING", "QUEUED", "QUEUED", "RUNNING", "QUEUED"]);
    test.release("a1");
    await expect.poll(test.values).toEqual(["a1", "b1", "c1"]);
    test.release("b1");
    await expect.poll(test.values).toEqual(["a1", "b1", "c1", "a2"]);
  });

  it("count the executions that were running before the limit was added", async () => {
    await using test = await setUp(limited({}, { hold: true }));
    await test.send("a1", "a2");
    await expect.poll(test.values).toEqual(["a1", "a2"]);
    await test.revise(limited({ concurrency: { limit: 2 } }, { hold: true }));

    await test.send("a3");
    expect(await test.service.states()).toEqual(["RUNNING", "RUNNING", "QUEUED"]);
    test.release("a2");
    await expect.poll(test.values).toEqual(["a1", "a2", "a3"]);
  });

  it("put the executions that wait for a worker under a rate that is new", async () => {
    await using test = await setUp(limited({}, holdsFirst), { workers: 1 });
    await test.send("n0", "n1", "n2");
    await expect.poll(test.values).toEqual(["n0"]);
    await test.revise(limited({ rateLimit: { limit: 1, per: "PT1M" } }));

    test.release("n0");
    await test.service.idle();
    expect(test.values()).toEqual(["n0", "n1"]);
    await test.pass("PT1M");
    await expect.poll(test.values).toEqual(["n0", "n1", "n2"]);
  });

  it("sort the executions that wait under a key that is new, and still run one that has no such key", async () => {
    await using test = await setUp(limited({ concurrency: { limit: 1 } }, { hold: true }));
    await test.send("a1", "a2", "b1", "b2");
    await test.service.push({ name: "keyless" });
    await test.revise(limited({ concurrency: { limit: 1, key: CUSTOMER, behavior: "CANCEL" } }, { hold: true }));

    await expect.poll(() => test.service.states()).toEqual(["RUNNING", "QUEUED", "RUNNING", "QUEUED", "RUNNING"]);
    test.release("a1");
    await expect.poll(() => test.service.states()).toEqual(["SUCCESS", "RUNNING", "RUNNING", "QUEUED", "RUNNING"]);
  });

  it("keep a long backlog in order under a limit that was added while the service was down", async () => {
    await using test = await setUp(limited({}, holdsFirst), { workers: 1 });
    const names = Array.from({ length: 230 }, (_, n) => `n${n}`);
    await Promise.all(names.map((name) => test.send(name)));
    await expect.poll(test.values).toEqual(["n0"]);
    await test.service.stop();
    const revised = { id: "flow", namespace: "test", ...limited({ concurrency: { limit: 1 } }, holdsFirst) };
    await writeFile(join(test.service.settings.flows, "flow.yaml"), JSON.stringify(revised));
    test.service.settings.workers = 50;
    await test.service.start();

    await expect.poll(() => test.service.states()).toEqual(["RUNNING", ...names.slice(1).map(() => "QUEUED")]);
    await expect.poll(test.values).toEqual(["n0", "n0"]);
    test.release("n0");
    await expect.poll(test.values).toEqual(["n0", ...names]);
    await test.service.idle();
    expect(await test.service.query("SELECT * FROM gates")).toEqual([]);
  });

  it("take effect in the middle of a flood, which queues behind the backlog", async () => {
    await using test = await setUp(limited({}, holdsFirst), { workers: 1 });
    const backlog = Array.from({ length: 1100 }, (_, n) => `n${n}`);
    await Promise.all(backlog.map((name) => test.send(name)));
    await expect.poll(test.values).toEqual(["n0"]);

    let isFlooding = true;
    const keepSending = async () => {
      while (isFlooding) await test.send("late");
    };
    await test.service.deploy(limited({ concurrency: { limit: 1 } }, holdsFirst));
    const flood = Promise.all(Array.from({ length: 500 }, keepSending));
    test.release("n0");
    try {
      await expect.poll(() => test.values().length).toBeGreaterThan(1);
    } finally {
      isFlooding = false;
      await flood;
    }
    await expect.poll(() => test.values().slice(0, backlog.length)).toEqual(backlog);
  });

  it("keep a long backlog of many keys in order under a total that is new", async () => {
    await using test = await setUp(limited({}, { hold: true }), { workers: 1 });
    const first = ["z", "y", "x", "w"];
    await test.send(...first);
    await Promise.all(Array.from({ length: 1000 }, (_, n) => test.send(`n${n}`)));
    await test.revise(limited({ concurrency: { limit: 1, key: "{{ trigger.body.name }}", total: 1 } }, { hold: true }));

    for (const [index, name] of first.entries()) {
      await expect.poll(test.values).toEqual(first.slice(0, index + 1));
      test.release(name);
    }
  });

  it("keep the order and the count through two quick changes and a restart", async () => {
    await using test = await setUp(limited({}, holdsFirst), { workers: 1 });
    const backlog = Array.from({ length: 1100 }, (_, n) => `n${n}`);
    await Promise.all(backlog.map((name) => test.send(name)));
    await expect.poll(test.values).toEqual(["n0"]);

    await test.service.deploy(limited({ concurrency: { limit: 1, key: "{{ trigger.body.name }}" } }, holdsFirst));
    await test.send("between");
    await test.service.deploy(limited({ concurrency: { limit: 1 } }, holdsFirst));
    await test.send("after");
    await test.service.restart();
    await expect.poll(test.values).toEqual(["n0", "n0"]);
    test.release("n0");

    await expect.poll(test.values).toEqual(["n0", ...backlog, "between", "after"]);
    await test.service.idle();
    expect(await test.service.query("SELECT * FROM gates")).toEqual([]);
  });

  it("do not queue a subflow behind its own ancestor while new keys are given out", async () => {
    await using test = await setUp(limited({ concurrency: { limit: 1 } }));
    const { store, flows } = test.service.service;
    const flow = flows.current("test/flow");
    const limits = limitsOf(flow);
    const newKey = { ...limits, keys: Object.fromEntries(Object.keys(limits.keys).map((name) => [name, "new"])) };
    const closing = { kind: "applyLimits", flow: flow.key, revision: flow.revision, limits: newKey };
    const start = (mayNotWait: boolean) => {
      const gates = [{ id: gateId(flow.key, "flow"), capacity: 1, mayNotWait }];
      const execution = { id: newId(test.clock.now()), revision: flow.revision, createdAt: test.clock.now(), gates };
      return store.commit({ kind: "start", flow: flow.key, execution }, { alongside: [closing] });
    };

    expect(await Promise.all([start(false), start(true)])).toMatchObject([{ state: "QUEUED" }, { state: "CREATED" }]);
  });

  it.each(["RETRY_FAILED_TASK", "CREATE_NEW_EXECUTION"])("hold a key through a retry by %s", async (behavior) => {
    const retry = { type: "constant", interval: "PT1M", maxAttempts: 2, behavior };
    await using test = await setUp(limited({ concurrency: { limit: 1, key: CUSTOMER } }, { failures: 2, retry }));
    await test.send("a1", "a2");
    await test.service.idle();
    expect(test.values()).toEqual(["a1"]);
    await test.pass("PT1M");
    await expect.poll(test.values).toEqual(["a1", "a1", "a2"]);
  });

  it("cancel only the key that is full, and keep an event whose key cannot be read", async () => {
    await using test = await setUp(
      limited({ concurrency: { limit: 1, key: CUSTOMER, behavior: "CANCEL" } }, { hold: true }),
    );
    await test.send("a1", "a2", "b1");
    await expect.poll(() => test.service.states()).toEqual(["RUNNING", "CANCELLED", "RUNNING"]);
    expect((await test.service.push({})).json()).toMatchObject({
      outcome: "INVALID",
      message: expect.stringMatching(/concurrency.key/),
    });
  });

  it("count manual runs by their inputs", async () => {
    await using test = await setUp({
      inputs: [{ id: "customer", type: "STRING" }],
      concurrency: { limit: 1, key: "{{ inputs.customer }}" },
      tasks: [{ id: "see", type: "test.Probe", hold: true }],
    });
    for (const customer of ["a", "a", "b"]) await test.service.begin({ customer });
    await expect.poll(() => test.service.states()).toEqual(["RUNNING", "QUEUED", "RUNNING"]);
  });

  it("count subflows, and let one wait for the rate of a flow that waits for it", async () => {
    const again = { type: "core.flow.Subflow", namespace: "test", flowId: "middle" };
    await using test = await setUp({
      inputs: [{ id: "depth", type: "INT" }],
      rateLimit: { limit: 1, per: "PT1M" },
      tasks: [{ id: "again", ...again, runIf: "{{ inputs.depth == 0 }}" }],
    });
    await test.service.deploy({
      id: "middle",
      tasks: [{ id: "back", ...again, flowId: "flow", inputs: { depth: 1 } }],
    });
    await test.service.begin({ depth: 0 });
    await expect.poll(() => test.service.states("test/flow")).toEqual(["RUNNING", "QUEUED"]);
    await test.pass("PT1M");
    await expect.poll(() => test.service.states("test/flow")).toEqual(["SUCCESS", "SUCCESS"]);
  });

  it("start no more than the rate in any stretch, also across a restart", async () => {
    await using test = await setUp(limited({ rateLimit: { limit: 2, per: "PT1M" } }));
    await test.send("a1");
    await test.pass("PT30S");
    await test.send("a2", "a3", "a4", "a5");
    await test.service.idle();
    await test.service.restart();
    await test.pass("PT29S");
    expect(test.values()).toEqual(["a1", "a2"]);
    await test.pass("PT1S");
    await expect.poll(test.values).toEqual(["a1", "a2", "a3"]);
    await test.pass("PT30S");
    await expect.poll(test.values).toEqual(["a1", "a2", "a3", "a4"]);
  });

  it("give each key its own rate, and apply a new rate to what waits", async () => {
    await using test = await setUp(limited({ rateLimit: { limit: 1, per: "P1D", key: CUSTOMER } }));
    await test.send("a1", "a2", "a3", "a4", "b1");
    await test.service.idle();
    expect(test.values()).toEqual(["a1", "b1"]);
    await test.service.deploy(limited({ rateLimit: { limit: 1, per: "PT1S", key: CUSTOMER } }));
    await test.service.idle();
    await test.pass("PT1S");
    await expect.poll(test.values).toEqual(["a1", "b1", "a2"]);
    await test.service.deploy(limited({}));
    await expect.poll(() => test.values().length).toBe(5);
    await expect.poll(() => test.service.query("SELECT * FROM gates")).toEqual([]);
  });

  it("count a permit from the start of its execution, so waiting for a worker saves none up", async () => {
    await using test = await setUp(limited({ rateLimit: { limit: 1, per: "PT1M" } }), { workers: 1 });
    await test.service.deploy({ id: "hog", tasks: [{ id: "hog", type: "test.Probe", value: "hog", hold: true }] });
    await test.service.begin(undefined, "test/hog");
    await expect.poll(test.values).toEqual(["hog"]);
    await test.send("a1", "a2");
    test.clock.advance("PT10M");
    test.release("hog");
    await test.service.idle();
    expect(test.values()).toEqual(["hog", "a1"]);
    await test.pass("PT1M");
    await expect.poll(test.values).toEqual(["hog", "a1", "a2"]);
  });
});
