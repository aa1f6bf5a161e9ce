import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { serveHttp, startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const step = (id: string, keys = {}) => ({ id, type: "test.Probe", value: id, ...keys });
const sleep = { id: "nap", type: "core.flow.Sleep", duration: "PT1H" };

describe.each(stores)("an operator on $name", (store) => {
  it("pauses an execution between tasks, through a restart of the service and more than once", async () => {
    const { plugin, calls, values } = probe();
    await using served = await startService({ store, plugins: [plugin] });
    async function post(path: string) {
      await using api = await serveHttp(served);
      return await api.ask(`POST ${path}`);
    }
    await served.deploy({ tasks: [step("one", { hold: true }), step("two", { hold: true }), step("three")] });
    const id = await served.begin();

    for (const count of [1, 2]) {
      await expect.poll(() => calls.length).toBe(count);
      await expect.poll(() => served.states()).toEqual(["RUNNING"]);
      await post(`/executions/${id}/pause`);
      await expect.poll(() => served.states()).toEqual(["PAUSED"]);
      calls.at(-1)?.release();
      await served.idle();
      if (count === 1) await served.restart();
      await served.idle();
      expect(calls).toHaveLength(count);
      await post(`/executions/${id}/resume`);
    }

    expect((await served.finished(id)).state).toBe("SUCCESS");
    expect(values()).toEqual(["one", "two", "three"]);
    expect((await post(`/executions/${id}/pause`)).status).toBe(409);
  });

  it("kills a paused execution, and its restart is not paused", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock });
    await served.deploy({ tasks: [sleep] });
    const id = await served.begin();
    await expect.poll(() => served.states()).toEqual(["RUNNING"]);
    await served.api.ok(`POST /executions/${id}/pause`);
    await expect.poll(() => served.states()).toEqual(["PAUSED"]);

    await served.kill(id);
    expect((await served.finished(id)).state).toBe("KILLED");
    await served.api.ok(`POST /executions/${id}/restart`);
    await served.idle();
    clock.advance("PT1H");

    expect((await served.finished(id)).state).toBe("SUCCESS");
  });

  it("takes executions out of the queue, and the limit holds again afterwards", async () => {
    await using served = await startServed({ store });
    await served.deploy({ concurrency: { limit: 1 }, tasks: [sleep] });
    const ids = [];
    for (let count = 0; count < 4; count++) ids.push(await served.begin());

    await served.api.ok(`POST /executions/${ids[2]}/unqueue`);
    await served.api.ok(`POST /executions/${ids[1]}/unqueue?state=CANCELLED`);
    expect((await served.api.ask(`POST /executions/${ids[0]}/unqueue`)).status).toBe(409);
    await served.kill(ids[0]);
    await expect.poll(() => served.states()).toEqual(["KILLED", "CANCELLED", "RUNNING", "QUEUED"]);

    await served.kill(ids[2]);
    await expect.poll(() => served.states()).toEqual(["KILLED", "CANCELLED", "KILLED", "RUNNING"]);
  });

  it("unlocks a trigger, whose later executions then wait only for each other", async () => {
    await using served = await startServed({ store });
    const hook = { id: "hook", type: "core.trigger.Webhook", key: "key", allowConcurrent: false };
    await served.deploy({ triggers: [hook], tasks: [sleep] });
    const unlock = "POST /triggers/test/flow/hook/unlock";
    expect((await served.api.ask(unlock)).status).toBe(409);
    const ids = [];
    for (let count = 0; count < 3; count++) ids.push((await served.push()).json().id);

    await served.api.ok(unlock);
    await served.kill(ids[0]);
    await expect.poll(() => served.states()).toEqual(["KILLED", "RUNNING", "QUEUED"]);

    await served.kill(ids[1]);
    await expect.poll(() => served.states()).toEqual(["KILLED", "KILLED", "RUNNING"]);
  });

  it("labels an execution once it has ended, and finds it by that", async () => {
    await using served = await startServed({ store });
    await served.deploy({ labels: { team: "a", tier: "1" }, tasks: [sleep] });
    const id = await served.begin();
    const route = `POST /executions/${id}/labels`;
    const json = [{ key: "team", value: "b" }];
    expect((await served.api.ask(route, { json })).status).toBe(409);
    await served.kill(id);
    await served.finished(id);

    expect(await served.api.ask(route, { json: [1] })).toMatchObject({
      status: 422,
      text: expect.stringContaining("a list of {key, value}"),
    });
    expect((await served.api.ok(route, { json })).labels).toEqual([...json, { key: "tier", value: "1" }]);
    expect((await served.api.ok("GET /executions/search?labels=team:b")).total).toBe(1);
    expect((await served.api.ok("GET /executions/search?labels=team:a")).total).toBe(0);
  });

  it("kills the subflows that nobody waits for, at any depth, when told to cascade", async () => {
    await using served = await startServed({ store });
    const call = (flowId: string) => ({
      id: "call",
      type: "core.flow.Subflow",
      namespace: "test",
      flowId,
      wait: false,
    });
    await served.deploy(
      { id: "inner", tasks: [sleep] },
      { id: "middle", tasks: [call("inner")] },
      { tasks: [call("middle")] },
    );
    const { id } = await served.run();
    await expect.poll(() => served.states()).toEqual(["SUCCESS", "SUCCESS", "RUNNING"]);

    await served.api.ok(`DELETE /executions/${id}/kill?isOnKillCascade=true`);

    await expect.poll(() => served.states()).toEqual(["SUCCESS", "SUCCESS", "KILLED"]);
  });
});
