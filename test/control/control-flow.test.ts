import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const step = (id: string, keys = {}) => ({ id, type: "test.Probe", value: id, ...keys });
const fail = (id: string) => ({ id, type: "core.execution.Fail" });
const control = (name: string, keys: object) => ({ id: name.toLowerCase(), type: `core.flow.${name}`, ...keys });
const give = (id: string, format: string) => ({ id, type: "core.debug.Return", format });
const THEN = "then";

describe.each(stores)("control flow on $name", (store) => {
  async function withTasks(tasks: object[], keys = {}) {
    const clock = manualClock();
    const { plugin, calls, values } = probe();
    const service = await startService({ store, clock, plugins: [plugin] });
    await service.deploy({ tasks, ...keys });
    return Object.assign(service, { clock, calls, values });
  }

  async function outcome(tasks: object[], keys = {}) {
    await using service = await withTasks(tasks, keys);
    return { ...(await service.run()), values: service.values() };
  }

  it("runs errors and finally from the innermost container outwards", async () => {
    const inner = control("Sequential", {
      tasks: [fail("boom"), step("never")],
      errors: [step("inner")],
      finally: [step("clean")],
    });

    expect(await outcome([inner, step("nor-this")], { errors: [step("outer")] })).toMatchObject({
      state: "FAILED",
      values: ["inner", "clean", "outer"],
    });
  });

  it("lets the flow go on after AllowFailure", async () => {
    const group = control("AllowFailure", { tasks: [fail("boom"), step("never")], errors: [step("handled")] });

    expect(await outcome([group, step("next")])).toMatchObject({ state: "WARNING", values: ["handled", "next"] });
  });

  it("hands a container's retry down to the task that failed, and to no other", async () => {
    await using service = await withTasks([
      control("Sequential", {
        retry: { type: "constant", interval: "PT1S" },
        tasks: [step("once"), step("twice", { failures: 1 })],
      }),
    ]);
    const id = await service.begin();
    await service.idle();
    service.clock.advance("PT1S");

    expect((await service.finished(id)).state).toBe("SUCCESS");
    expect(service.values()).toEqual(["once", "twice", "twice"]);
  });

  it("keeps Parallel to its limit, and after a failure lets running tasks finish but starts none", async () => {
    const tasks = [step("slow", { hold: true }), step("bad", { hold: true, failures: 1 }), step("never")];
    await using service = await withTasks([control("Parallel", { concurrent: 2, tasks })]);
    const id = await service.begin();
    await expect.poll(service.values).toEqual(["slow", "bad"]);

    service.calls[1]?.release();
    await expect.poll(async () => (await service.execution(id)).task("bad")?.state).toBe("FAILED");
    service.calls[0]?.release();

    const execution = await service.finished(id);
    expect([execution.state, execution.task("slow")?.state, service.values()]).toEqual([
      "FAILED",
      "SUCCESS",
      ["slow", "bad"],
    ]);
  });

  it("starts each task of a Dag when its dependencies have ended", async () => {
    const tasks = [
      { task: step("join"), dependsOn: ["left", "right"] },
      { task: step("left", { hold: true }) },
      { task: step("right") },
    ];
    await using service = await withTasks([control("Dag", { tasks })]);
    const id = await service.begin();
    await expect.poll(async () => (await service.execution(id)).task("right")?.state).toBe("SUCCESS");
    expect(service.values()).toEqual(["left", "right"]);

    service.calls[0]?.release();

    await service.finished(id);
    expect(service.values()).toEqual(["left", "right", "join"]);
  });

  it("chooses with If and Switch, and fails a Switch with no case", async () => {
    const choice = control("If", { condition: "{{ 1 > 2 }}", [THEN]: [step("yes")], else: [step("no")] });
    const cases = { false: [step("matched")], other: [step("unmatched")] };
    const lost = control("Switch", {
      id: "lost",
      value: "constructor",
      cases: { a: [step("a")] },
      finally: [step("clean")],
    });

    expect(
      await outcome([choice, control("Switch", { value: "{{ outputs.if.evaluationResult }}", cases }), lost]),
    ).toMatchObject({
      state: "FAILED",
      values: ["no", "matched", "clean"],
      messages: [expect.stringContaining('No case matches "constructor"')],
    });
  });

  it("runs every item of ForEach, repeats included, and keys outputs by item at each level", async () => {
    const inner = control("ForEach", {
      id: "inner",
      values: '[{"n": 1}]',
      tasks: [
        give("pair", "{{ parent.taskrun.value }}{{ fromJson(taskrun.value).n }}"),
        step("use", { value: "{{ outputs.pair[parent.taskrun.value][taskrun.value].value }}" }),
      ],
    });
    const after = step("after", { value: "{{ outputs.pair | keys }}" });

    expect(
      await outcome([control("ForEach", { values: ["a", "__proto__", "a"], tasks: [inner] }), after]),
    ).toMatchObject({
      state: "SUCCESS",
      values: ["a1", "__proto__1", "a1", '["a","__proto__"]'],
    });
  });

  it.each([
    ["{{ [] }}", "SUCCESS", []],
    ["[1, null]", "FAILED", [expect.stringContaining("Item 1")]],
    ["just text", "FAILED", [expect.stringContaining("not a list")]],
  ])("ends ForEach over %s as %s", async (values, state, messages) => {
    expect(await outcome([control("ForEach", { values, tasks: [step("never")] })])).toMatchObject({
      state,
      messages,
      values: [],
    });
  });

  it("keeps the items of a Loop apart, and hands out only the declared outputs", async () => {
    const loop = control("Loop", {
      values: { small: 1, large: 20 },
      tasks: [
        give("double", "{{ (item.value | number) * 2 }}"),
        step("use", { value: "{{ item.key }}={{ outputs.double.value }}" }),
      ],
      outputs: [{ id: "twice", type: "INT", value: "{{ outputs.double.value }}" }],
    });
    const after = step("after", {
      value: "{{ outputs.loop.outputs[1].outputs.twice + 1 }} {{ outputs.double is defined }}",
    });

    expect((await outcome([loop, after])).values).toEqual(["small=2", "large=40", "41 false"]);
  });

  it.each([
    ["{{ outputs.round.value == '3' }}", "SUCCESS"],
    ["false", "FAILED"],
  ])("repeats LoopUntil on %s, out of memory in between, and ends %s", async (condition, state) => {
    const tasks = [step("round", { value: "{{ outputs.loopuntil.iterationCount }}" })];
    await using service = await withTasks([
      control("LoopUntil", { condition, tasks, failOnMaxReached: true, checkFrequency: { maxIterations: 3 } }),
    ]);
    const id = await service.begin();

    for (const _ of ["second", "third"]) {
      await service.idle();
      service.clock.advance("PT1M");
    }

    expect((await service.finished(id)).state).toBe(state);
    expect(service.values()).toEqual(["1", "2", "3"]);
  });

  it("ends at Exit with its state, after every finally", async () => {
    const group = control("Sequential", {
      tasks: [{ id: "out", type: "core.execution.Exit", state: "WARNING" }, step("never")],
      finally: [step("inner")],
    });

    expect(await outcome([group, step("nor-this")], { finally: [step("outer")] })).toMatchObject({
      state: "WARNING",
      values: ["inner", "outer"],
    });
  });

  it("fails what is inside a container at that container's timeout", async () => {
    await using service = await withTasks([
      control("Sequential", { timeout: "PT1M", tasks: [control("Sleep", { duration: "PT1H" })] }),
    ]);
    const id = await service.begin();
    await service.idle();

    service.clock.advance("PT1M");

    expect(await service.finished(id)).toMatchObject({
      state: "FAILED",
      messages: [expect.stringContaining('"sequential"')],
    });
  });

  it("refuses at load a Dag that can never finish and a flow that calls itself", async () => {
    await using service = await startService({ store });
    const task = (id: string, needs: string) => ({ task: give(id, id), dependsOn: [needs] });
    const tasks = [
      control("Dag", { tasks: [task("a", "b"), task("b", "a"), task("c", "z")] }),
      control("Subflow", { namespace: "test", flowId: "flow" }),
    ];

    const { problems } = service.service.flows.check(JSON.stringify({ id: "flow", namespace: "test", tasks }));

    expect(problems.map(({ code }) => code).sort()).toEqual(["dag.cycle", "dag.unknown-task", "subflow.own-flow"]);
  });
});
