import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const held = [{ id: "work", type: "test.Probe", hold: true, value: "{{ execution.id }}" }];

describe.each(stores)("limits on $name", (store) => {
  async function limitedTo(concurrency: object | undefined, settings = {}) {
    const { plugin, calls, values } = probe();
    const service = await startService({ store, plugins: [plugin], settings });
    await service.deploy({ concurrency, tasks: held });
    const begin = async (count: number, key?: string) => {
      const ids: string[] = [];
      while (ids.length < count) ids.push(await service.begin(undefined, key));
      return ids;
    };
    const started = (count: number) => expect.poll(() => calls.length, { interval: 5 }).toBe(count);
    return Object.assign(service, { calls, values, beginMany: begin, started });
  }

  it("work off a queue in order with no further event", async () => {
    await using service = await limitedTo({ limit: 1 });
    const ids = await service.beginMany(4);
    expect(await service.states()).toEqual(["RUNNING", "QUEUED", "QUEUED", "QUEUED"]);

    for (const index of ids.keys()) {
      await service.started(index + 1);
      service.calls[index]?.release();
    }

    expect(service.values()).toEqual(ids);
  });

  it("neither pass the limit nor leave a slot idle as queued and active runs are killed", async () => {
    await using service = await limitedTo({ limit: 2 });
    const [first, second, third, fourth, fifth, sixth] = await service.beginMany(6);
    const statesAfterKilling = async (...ids: (string | undefined)[]) => {
      await Promise.all(ids.map((id) => service.kill(id as string)));
      await Promise.all(ids.map((id) => service.finished(id as string)));
      return expect.poll(async () => (await service.states()).join(" "));
    };

    await (await statesAfterKilling(third)).toBe("RUNNING RUNNING KILLED QUEUED QUEUED QUEUED");
    await (await statesAfterKilling(first)).toBe("KILLED RUNNING KILLED RUNNING QUEUED QUEUED");
    await service.started(3);
    await (await statesAfterKilling(second, fourth)).toBe("KILLED KILLED KILLED KILLED RUNNING RUNNING");
    await service.started(5);
    expect(service.values().toSorted()).toEqual([first, second, fourth, fifth, sixth]);
  });

  it("keep the slot of a run that a restart cut short, and then move the queue", async () => {
    await using service = await limitedTo({ limit: 1 });
    const [active, queued] = await service.beginMany(2);
    await service.started(1);

    await service.restart();
    await service.started(2);
    service.calls[1]?.release();
    await service.started(3);

    expect(service.values()).toEqual([active, active, queued]);
  });

  it.each([
    ["CANCEL", "CANCELLED"],
    ["FAIL", "FAILED"],
  ])("with behavior %s end the run over the limit, and say why", async (behavior, state) => {
    await using service = await limitedTo({ limit: 1, behavior });
    const [, over] = await service.beginMany(2);

    expect(await service.finished(over as string)).toMatchObject({
      state,
      taskRuns: [],
      messages: [expect.stringMatching(/concurrency limit of 1/)],
    });
  });

  it("apply a raised limit to what is already queued", async () => {
    await using service = await limitedTo({ limit: 1 });
    await service.beginMany(4);

    await service.deploy({ concurrency: { limit: 3 }, tasks: held });

    await expect.poll(() => service.states()).toEqual(["RUNNING", "RUNNING", "RUNNING", "QUEUED"]);
  });

  it("leave workers for other flows while one flow has a backlog", async () => {
    await using service = await limitedTo(undefined, { workers: 30 });
    await service.deploy({ id: "other" });
    await service.beginMany(40);

    expect((await service.run(undefined, "test/other")).state).toBe("SUCCESS");
    expect(service.calls.length).toBeLessThan(30);
  });

  it("give a free worker to the flow that has waited longest, whatever its name", async () => {
    await using service = await limitedTo(undefined, { workers: 1 });
    await service.deploy({ id: "zebra" });
    await service.begin();
    await expect.poll(() => service.calls).toHaveLength(1);
    const waiting = await service.begin(undefined, "test/zebra");
    await service.begin();

    service.calls[0].release();

    await expect.poll(() => service.calls).toHaveLength(2);
    expect((await service.execution(waiting)).state).toBe("SUCCESS");
  });

  it("hold under any mix of starts, ends and kills", async () => {
    await using service = await limitedTo({ limit: 3 }, { workers: 5 });
    const live: string[] = [];
    const step = fc.tuple(fc.constantFrom("start", "start", "end", "kill"), fc.nat());

    for (const [action, pick] of await fc.sample(step, { numRuns: 80 })) {
      const index = pick % Math.max(1, action === "end" ? Math.min(live.length, 3) : live.length);
      const [id] = action === "start" ? [] : live.splice(index, 1);
      if (action === "start") live.push(await service.begin());
      if (id && action === "kill") await service.kill(id);
      if (id && action === "end") service.calls.find(({ executionId }) => executionId === id)?.release();
      if (id) await service.finished(id);

      const inTask = () => service.values().filter((value) => live.includes(value as string));
      await expect.poll(() => inTask().toSorted(), { interval: 5 }).toEqual(live.slice(0, 3));
    }
  });
});
