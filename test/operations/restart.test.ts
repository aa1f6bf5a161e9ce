import { describe, expect, it } from "vitest";
import { type ManualClock, manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { stores } from "../support/service.ts";
import { failing, logging, probing, returning } from "./support.ts";

describe.each(stores)("a restart on $name", (store) => {
  async function start(flow: Record<string, unknown>, clock?: ManualClock) {
    const { plugin, calls, values } = probe();
    const served = await startServed({ store, clock, plugins: [plugin] });
    await served.deploy(flow);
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
      type: "core.flow.Sequential",
      allowFailure: true,
      tasks: [probing("ignored", { failures: 9 })],
    };
    const inner = {
      id: "inner",
      type: "core.flow.Sequential",
      tasks: [probing("done"), probing("flaky", { failures: 1 })],
      finally: [probing("tidy")],
    };
    await using served = await start({ tasks: [allowed, inner] });
    const { id } = await served.run();

    expect((await served.restartExecution(id)).state).toBe("WARNING");
    expect(served.values()).toEqual(["ignored", "done", "flaky", "tidy", "flaky", "tidy"]);
  });

  it("runs again only the items of a loop that did not succeed", async () => {
    const item = probing("item", { value: "{{ taskrun.value }}", failures: "{{ taskrun.value == 'b' ? 1 : 0 }}" });
    await using served = await start({
      tasks: [{ id: "each", type: "core.flow.ForEach", values: ["a", "b", "c"], tasks: [item] }],
    });
    const { id } = await served.run();

    expect((await served.restartExecution(id)).state).toBe("SUCCESS");
    expect(served.values()).toEqual(["a", "b", "b", "c"]);
  });

  it("starts again only the subflows that did not succeed", async () => {
    const write = { id: "rows", type: "core.storage.Write", content: "a\nb\nc\n" };
    const each = {
      id: "each",
      type: "core.flow.ForEachItem",
      items: "{{ outputs.rows.uri }}",
      batch: { rows: 1 },
      namespace: "test",
      flowId: "child",
      inputs: { rows: "{{ taskrun.items }}" },
    };
    const child = (bad: string) => ({
      id: "child",
      inputs: [{ id: "rows", type: "FILE" }],
      tasks: [
        probing("row", { value: "{{ read(inputs.rows) | trim }}" }),
        failing("fail", { condition: `{{ outputs.row.value == '${bad}' }}` }),
      ],
      outputs: [{ id: "made", type: "STRING", value: "{{ outputs.row.value }}{{ flow.revision }}" }],
    });
    await using served = await start({ tasks: [write, each, logging("{{ read(outputs.each.subflowOutputs) }}")] });
    await served.deploy(child("b"));
    const { id, state } = await served.run();
    await served.deploy(child("none"));

    expect([state, (await served.restartExecution(id)).state]).toEqual(["FAILED", "SUCCESS"]);
    expect((await served.execution(id)).messages.at(-1)).toMatch(/a1.*b2.*c1/s);
    expect(served.values().sort()).toEqual(["a", "b", "b", "c"]);
  });

  it("pauses for the whole time again where a pause ran out", async () => {
    const clock = manualClock();
    await using served = await start(
      { tasks: [{ id: "ask", type: "core.flow.Pause", pauseDuration: "PT1H", behavior: "FAIL" }] },
      clock,
    );
    const id = await served.begin();
    await expect.poll(() => served.states()).toEqual(["PAUSED"]);
    clock.advance("PT1H");
    expect((await served.finished(id)).state).toBe("FAILED");

    await served.api.ok(`POST /executions/${id}/restart`);
    await expect.poll(() => served.states()).toEqual(["PAUSED"]);
    await served.api.ok(`POST /executions/${id}/resume`);

    expect((await served.finished(id)).state).toBe("SUCCESS");
  });

  it("does not get past an Exit that failed it", async () => {
    await using served = await start({
      tasks: [{ id: "exit", type: "core.execution.Exit", state: "FAILED" }, probing("after")],
    });
    const { id } = await served.run();

    expect([(await served.restartExecution(id)).state, served.values()]).toEqual(["FAILED", []]);
  });

  it("fills a working directory again, since it is gone", async () => {
    const shell = (id: string, command: string) => ({ id, type: "scripts.shell.Commands", commands: [command] });
    const tasks = [shell("make", "echo made > file"), shell("use", "cat file; exit {{ flow.revision == 1 ? 1 : 0 }}")];
    const flow = { tasks: [{ id: "folder", type: "core.flow.WorkingDirectory", tasks }] };
    await using served = await start(flow);
    const { id } = await served.run();
    await served.deploy({ ...flow, description: "Revised" });

    const restarted = await served.restartExecution(id, { revision: 2 });

    expect([restarted.state, restarted.messages.at(-1)]).toEqual(["SUCCESS", "made"]);
    expect(restarted.taskRuns.filter(({ endedAt }) => endedAt === undefined)).toEqual([]);
    expect(restarted.messages.join()).not.toContain("runs again");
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
