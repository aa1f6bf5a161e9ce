import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const step = (id: string, keys = {}) => ({ id, type: "test.Probe", value: id, ...keys });
const fail = (id: string, keys = {}) => ({ id, type: "core.execution.Fail", ...keys });

describe.each(stores)("tasks on $name", (store) => {
  it("run in order and read earlier outputs", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({
      inputs: [{ id: "name", type: "STRING", defaults: "world" }],
      tasks: [
        { id: "greet", type: "core.debug.Return", format: "hello {{ inputs.name }}" },
        step("send", { value: "{{ outputs.greet.value }}!" }),
        { id: "say", type: "core.log.Log", message: ["{{ outputs.send.value }}", "{{ tasks.send.state }}"] },
      ],
      outputs: [{ id: "sent", type: "STRING", value: "{{ outputs.send.value }}" }],
    });

    const execution = await service.run();

    expect(execution).toMatchObject({ state: "SUCCESS", outputs: { sent: "hello world!" } });
    expect(execution.taskRuns.map(({ taskId }) => taskId)).toEqual(["greet", "send", "say"]);
    expect(execution.messages).toEqual(["hello world!", "SUCCESS"]);
    expect(values()).toEqual(["hello world!"]);
  });

  it("stop at a failure, and are followed by errors, finally and afterExecution", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({
      tasks: [fail("boom", { errorMessage: "It broke." }), step("never")],
      errors: [step("alert", { value: "{{ errorLogs()[0].message }}" })],
      finally: [step("clean")],
      afterExecution: [step("after", { value: "{{ execution.state }}" }), fail("ignored")],
    });

    expect((await service.run()).state).toBe("FAILED");
    expect(values()).toEqual(["It broke.", "clean", "FAILED"]);
  });

  it("honour runIf, disabled, allowFailure and allowWarning", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({
      tasks: [
        step("skipped", { runIf: "{{ 1 > 2 }}\n" }),
        step("absent", { disabled: true }),
        fail("forgiven", { allowFailure: true, allowWarning: true }),
        fail("tolerated", { allowFailure: true }),
        step("last"),
      ],
    });

    const { state, taskRuns } = await service.run();

    expect(state).toBe("WARNING");
    expect(taskRuns.map((run) => run.state)).toEqual(["SKIPPED", "SUCCESS", "WARNING", "SUCCESS"]);
    expect(values()).toEqual(["last"]);
  });

  it("are retried after growing waits, under one task run id, with no worker held meanwhile", async () => {
    const { plugin, calls } = probe();
    const clock = manualClock();
    await using service = await startService({ store, clock, plugins: [plugin] });
    const retry = { type: "exponential", interval: "PT10S", maxInterval: "PT15S", warningOnRetry: true };
    await service.deploy({ tasks: [step("flaky", { failures: 2, retry })] });
    const id = await service.begin();

    const callsAfter = async (wait: string) => {
      clock.advance(wait);
      await service.idle();
      return calls.length;
    };
    await service.idle();
    expect(await service.states()).toEqual(["RETRYING"]);
    expect(await callsAfter("PT9S")).toBe(1);
    expect(await callsAfter("PT1S")).toBe(2);
    expect(await callsAfter("PT14S")).toBe(2);
    expect(await callsAfter("PT1S")).toBe(3);

    expect((await service.finished(id)).state).toBe("WARNING");
    expect(new Set(calls.map(({ taskRunId }) => taskRunId)).size).toBe(1);
  });

  it.each([
    { type: "constant", interval: "PT0.001S", maxAttempts: 3 },
    { type: "random", minInterval: "PT0.001S", maxInterval: "PT0.005S", maxAttempts: 3 },
  ])("fail when a $type retry has used up its attempts, and only then run errors", async (retry) => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({ retry, tasks: [step("flaky", { failures: 9 })], errors: [step("alert")] });

    expect((await service.run()).state).toBe("FAILED");
    expect(values()).toEqual(["flaky", "flaky", "flaky", "alert"]);
  });

  it("can be retried as a new execution of the whole flow", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({
      retry: { type: "constant", interval: "PT0.01S", maxAttempts: 3, behavior: "CREATE_NEW_EXECUTION" },
      tasks: [step("first"), fail("boom")],
      errors: [step("alert")],
    });

    await service.begin();

    await expect.poll(() => service.states()).toEqual(["RETRIED", "RETRIED", "FAILED"]);
    expect(values()).toEqual(["first", "first", "first", "alert"]);
  });

  it("keep their inputs exactly when they are retried as a new execution", async () => {
    await using service = await startService({ store });
    await service.deploy({
      inputs: [{ id: "text", type: "JSON" }],
      retry: { type: "constant", interval: "PT0S", maxAttempts: 2, behavior: "CREATE_NEW_EXECUTION" },
      tasks: [fail("boom", { errorMessage: "{{ inputs.text }}" })],
    });

    await service.begin({ text: '"plain"' });

    await expect.poll(() => service.states()).toEqual(["RETRIED", "FAILED"]);
    expect((await service.execution((await service.executions())[1]?.id as string)).messages).toEqual(["plain"]);
  });

  it("can be killed while they are retried with no delay and no limit", async () => {
    await using service = await startService({ store });
    await service.deploy({ tasks: [fail("boom", { retry: { type: "constant", interval: "PT0S" } })] });
    const id = await service.begin();

    await service.kill(id);

    expect((await service.finished(id)).state).toBe("KILLED");
  });

  it("count every attempt, and keep only the latest hundred", async () => {
    await using service = await startService({ store });
    const retry = { type: "constant", interval: "PT0S", maxAttempts: 250 };
    await service.deploy({ tasks: [fail("boom", { retry, errorMessage: "{{ taskrun.attemptsCount }}" })] });

    const { task, logs } = await service.run();

    expect(logs).toHaveLength(250);
    expect(logs.at(-1)).toMatchObject({ message: "249", attempt: 249 });
    expect(task("boom")?.attempts).toHaveLength(100);
  });

  it("whose plugin is gone wait for it, and can be killed meanwhile", async () => {
    const { plugin, calls } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({ tasks: [step("work", { hold: true })] });
    const id = await service.begin();
    await expect.poll(() => calls.length).toBe(1);
    await service.stop();
    service.options.plugins = [];
    await service.start();
    await service.idle();
    expect(await service.states()).toEqual(["RUNNING"]);

    await service.kill(id);

    expect((await service.finished(id)).state).toBe("KILLED");
  });

  it("are aborted at their timeout", async () => {
    const { plugin, calls } = probe();
    const clock = manualClock();
    await using service = await startService({ store, clock, plugins: [plugin] });
    await service.deploy({ tasks: [step("slow", { hold: true, timeout: "PT2S" })] });
    const id = await service.begin();
    await expect.poll(() => calls.length).toBe(1);

    clock.advance("PT2S");

    expect(await service.finished(id)).toMatchObject({ state: "FAILED", messages: [expect.stringMatching(/timeout/)] });
    expect(calls[0]?.aborted).toBe(true);
  });

  it("are not retried after a kill", async () => {
    const { plugin, calls } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    const retry = { type: "constant", interval: "PT0.001S" };
    await service.deploy({ tasks: [step("slow", { hold: true, retry, allowFailure: true }), step("never")] });
    const id = await service.begin();
    await expect.poll(() => calls.length).toBe(1);

    await service.kill(id);

    expect(await service.finished(id)).toMatchObject({ state: "KILLED", taskRuns: [{ state: "KILLED" }] });
    expect(calls).toMatchObject([{ aborted: true }]);
  });

  it("go on after a restart from the last stored task, on the revision they began with", async () => {
    const { plugin, calls, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({ tasks: [step("done"), step("cut", { hold: true }), step("old")] });
    const id = await service.begin();
    await expect.poll(() => calls.length).toBe(2);
    await service.deploy({ tasks: [step("new")] });

    await service.restart();
    await expect.poll(() => calls.length).toBe(3);
    calls[2]?.release();

    const execution = await service.finished(id);
    expect(values()).toEqual(["done", "cut", "cut", "old"]);
    expect(calls[2]?.taskRunId).toBe(calls[1]?.taskRunId);
    expect(execution.task("cut")?.attempts).toHaveLength(1);
  });

  it("store a result that cannot be recomputed before the next effect", async () => {
    const { plugin, calls } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({
      tasks: [
        { id: "draw", type: "core.debug.Return", format: "{{ uuid() }}" },
        step("use", { hold: true, value: "{{ outputs.draw.value }}" }),
      ],
    });
    const id = await service.begin();
    await expect.poll(() => calls.length, { interval: 1 }).toBe(1);

    expect((await service.execution(id)).task("draw")?.outputs).toEqual({ value: calls[0]?.value });
  });

  it("sleep through a restart for longer than a timer can, and can be killed asleep", async () => {
    const clock = manualClock();
    await using service = await startService({ store, clock });
    await service.deploy({ tasks: [{ id: "nap", type: "core.flow.Sleep", duration: "P29D" }] });
    const [woken, killed] = [await service.begin(), await service.begin()];
    await service.idle();
    await service.restart();

    await service.kill(killed);
    expect(await service.finished(killed)).toMatchObject({ state: "KILLED", taskRuns: [{ state: "KILLED" }] });
    clock.advance("P28D");
    await service.idle();
    expect((await service.execution(woken)).state).toBe("RUNNING");
    clock.advance("P1D");
    expect((await service.finished(woken)).state).toBe("SUCCESS");
  });

  it("show their log and progress while they still run", async () => {
    const { plugin } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy({
      tasks: [{ id: "say", type: "core.log.Log", message: "early" }, step("slow", { hold: true })],
    });
    const id = await service.begin();

    await expect
      .poll(() => service.execution(id))
      .toMatchObject({ state: "RUNNING", messages: ["early"], taskRuns: [{ state: "SUCCESS" }, { state: "RUNNING" }] });
  });

  it("have secrets masked in their log, which stops at its limit with a line that says so", async () => {
    const env = { TRIPLINE_SECRET_PASSWORD: "tr0ub4dor&3" };
    await using service = await startService({ store, env, settings: { maxLogSize: 40 } });
    const message = ["it is {{ secret('password') }}", "x".repeat(30), "dropped"];
    await service.deploy({ tasks: [{ id: "say", type: "core.log.Log", message }] });

    expect((await service.run()).messages).toEqual(["it is ******", expect.stringMatching(/log stops here/)]);
  });

  it("fail when their outputs pass the size limit", async () => {
    await using service = await startService({ store, settings: { maxValueSize: 1000 } });
    await service.deploy({ tasks: [{ id: "big", type: "core.debug.Return", format: "é".repeat(600) }] });

    expect(await service.run()).toMatchObject({ state: "FAILED", messages: [expect.stringMatching(/max-value-size/)] });
  });
});
