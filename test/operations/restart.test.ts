import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineControl } from "../../src/plugin/control.ts";
import { childTask } from "../../src/plugin/fields.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { stores } from "../support/service.ts";
import { failing, logging, probing, returning } from "./support.ts";

const group = defineControl({
  type: "test.Group",
  summary: "Runs its tasks in order.",
  config: z.strictObject({ tasks: z.array(childTask()) }),
  examples: [],
  container: true,
  run: async ({ config, run }) => ({ state: await run(config.tasks) }),
});

describe.each(stores)("a restart on $name", (store) => {
  async function start(flow: object) {
    const { plugin, calls, values } = probe();
    const served = await startServed({ store, plugins: [plugin, group] });
    await served.deploy(flow as any);
    const restart = async (id: string, json?: object) => {
      await served.api.ok(`POST /executions/${id}/restart`, { json });
      return served.finished(id);
    };
    return Object.assign(served, { calls, values, restartExecution: restart });
  }

  it("goes on from the failed task with the earlier outputs, and runs `finally` again", async () => {
    await using served = await start({
      tasks: [probing("first"), probing("flaky", { failures: 1 }), logging("{{ outputs.first.value }}")],
      errors: [probing("alert")],
      finally: [probing("tidy")],
    });
    const { id } = await served.run();

    const restarted = await served.restartExecution(id);

    expect(served.values()).toEqual(["first", "flaky", "alert", "tidy", "flaky", "tidy"]);
    expect(restarted.state).toBe("SUCCESS");
    expect(restarted.taskRuns.map(({ taskId }: any) => taskId)).toEqual(["first", "flaky", "log", "tidy"]);
    expect(restarted.task("flaky").attempts).toMatchObject([{ state: "FAILED" }, { state: "SUCCESS" }]);
    expect(restarted.messages).toEqual([
      "Attempt 0 fails on purpose.",
      "Restarted by service token, on revision 1.",
      "first",
    ]);
    expect((await served.api.ok("GET /overview")).totals.counts).toEqual({ FAILED: 0, SUCCESS: 1 });
  });

  it("goes on inside a container, and leaves a failure that was allowed as it is", async () => {
    const allowed = {
      id: "allowed",
      type: "test.Group",
      allowFailure: true,
      tasks: [probing("ignored", { failures: 9 })],
    };
    const inner = {
      id: "inner",
      type: "test.Group",
      tasks: [probing("done"), probing("flaky", { failures: 1 })],
      finally: [probing("tidy")],
    };
    await using served = await start({ tasks: [allowed, inner] });
    const { id } = await served.run();

    expect((await served.restartExecution(id)).state).toBe("WARNING");
    expect(served.values()).toEqual(["ignored", "done", "flaky", "tidy", "flaky", "tidy"]);
  });

  it("gives the task all its retries again", async () => {
    const retry = { type: "constant", interval: "PT0.001S", maxAttempts: 2 };
    await using served = await start({ tasks: [probing("flaky", { failures: 5, retry })] });
    const { id } = await served.run();

    expect((await served.restartExecution(id)).task("flaky").attempts).toHaveLength(4);
    expect((await served.restartExecution(id)).state).toBe("SUCCESS");
  });

  it("stays on its revision unless it is given another", async () => {
    await using served = await start({ tasks: [probing("first"), failing("load")] });
    const { id } = await served.run();
    await served.deploy({ tasks: [probing("first"), returning("mended", "load")] });

    expect(await served.restartExecution(id)).toMatchObject({ state: "FAILED", revision: 1 });
    expect(await served.restartExecution(id, { revision: "latest" })).toMatchObject({ state: "SUCCESS", revision: 2 });
    expect(served.values()).toEqual(["first"]);
  });

  it("queues behind the flow's limit, survives the service's restart, and happens once for two who ask", async () => {
    await using served = await start({
      concurrency: { limit: 1 },
      tasks: [probing("first"), probing("held", { hold: true })],
    });
    const killed = await served.begin();
    await expect.poll(() => served.calls.length).toBe(2);
    await served.kill(killed);
    await served.finished(killed);
    const blocker = await served.begin();

    const replies = await Promise.all([1, 2].map(() => served.api.ask(`POST /executions/${killed}/restart`)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(await served.states()).toEqual(["QUEUED", "RUNNING"]);
    await served.restart();
    await served.kill(blocker);

    const own = () => served.calls.filter(({ executionId }) => executionId === killed);
    await expect.poll(() => own().map(({ value }) => value)).toEqual(["first", "held", "held"]);
    own().at(-1)?.release();
    expect((await served.finished(killed)).state).toBe("SUCCESS");
  });

  it("takes many by a filter or by ids, and says which it could not", async () => {
    await using served = await start({ tasks: [probing("flaky", { failures: 1 })] });
    const [first] = await Promise.all([served.run(), served.run(), served.run()]);
    const restartMany = (json: object) => served.api.ok("POST /executions/restart/by-query", { json });

    expect(await restartMany({ namespace: "test" })).toEqual({ matched: 3, count: 3, refused: [] });
    await expect.poll(() => served.states()).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
    expect(await restartMany({ ids: [first.id] })).toMatchObject({
      count: 0,
      refused: [{ id: first.id, message: expect.stringContaining("it is SUCCESS") }],
    });
  });
});
