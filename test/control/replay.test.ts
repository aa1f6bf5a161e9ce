import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService } from "../support/service.ts";

const step = (id: string, keys = {}) => ({ id, type: "test.Probe", value: id, ...keys });
const sleep = (id: string, duration: string) => ({ id, type: "core.flow.Sleep", duration });
const fail = (id: string, keys = {}) => ({ id, type: "core.execution.Fail", ...keys });
const group = (id: string, tasks: object[], keys = {}) => ({ id, type: "core.flow.Sequential", tasks, ...keys });

/** Runs the tasks minute by minute, so that the execution leaves memory at each of its waits. */
async function outcome(tasks: object[], minutes: number, keys = {}) {
  const clock = manualClock();
  const { plugin, values } = probe();
  await using service = await startService({ clock, plugins: [plugin] });
  await service.deploy({ tasks, ...keys });
  const id = await service.begin();
  for (let minute = 0; minute < minutes; minute++) {
    await service.idle();
    clock.advance("PT1M");
  }
  return { ...(await service.finished(id)), values: values() };
}

describe("an execution that left memory", () => {
  const failsSoon = group("fails", [sleep("short", "PT1M"), fail("boom")]);
  const endsLate = group("late", [sleep("long", "PT2M"), step("finished")]);

  it("finishes the items that were under way when another failed, and starts no more", async () => {
    const tasks = [
      sleep("nap", "PT{{ taskrun.value }}M"),
      fail("boom", { condition: "{{ taskrun.value == '1' }}" }),
      step("done", { value: "{{ taskrun.value }}" }),
    ];
    const loop = { id: "each", type: "core.flow.ForEach", values: [1, 0, 2, 3], concurrencyLimit: 2, tasks };

    expect(await outcome([loop], 2)).toMatchObject({ state: "FAILED", values: ["0", "2"] });
  });

  it("finishes the tasks of a Dag that were under way when another failed", async () => {
    const tasks = [{ task: failsSoon }, { task: step("first") }, { task: endsLate, dependsOn: ["first"] }];

    expect(await outcome([{ id: "dag", type: "core.flow.Dag", tasks }], 2)).toMatchObject({
      state: "FAILED",
      values: ["first", "finished"],
    });
  });

  it("starts no task of a Dag that a failure had held back", async () => {
    const tasks = [
      { task: step("one") },
      { task: step("two"), dependsOn: ["one"] },
      { task: fail("boom"), dependsOn: ["two"] },
      { task: sleep("short", "PT1M") },
      { task: step("never"), dependsOn: ["short"] },
      { task: endsLate },
    ];

    expect((await outcome([{ id: "dag", type: "core.flow.Dag", tasks }], 2)).values).toEqual([
      "one",
      "two",
      "finished",
    ]);
  });

  it("finishes the `finally` of every container that an Exit is leaving", async () => {
    const inner = group("inner", [{ id: "exit", type: "core.execution.Exit" }, step("never")], {
      finally: [sleep("nap", "PT1M"), step("inner-clean")],
    });
    const outer = group("outer", [step("first"), inner, step("nor-this")], { finally: [step("outer-clean")] });

    expect(await outcome([outer], 1)).toMatchObject({
      state: "SUCCESS",
      values: ["first", "inner-clean", "outer-clean"],
    });
  });

  it.each([
    ["LoopUntil", "SUCCESS"],
    ["LoopUntil", "FAILED"],
    ["ForEach", "FAILED"],
  ])("finishes a waiting `finally` when the second round of a %s exits as %s", async (type, state) => {
    const [keys, isSecond] =
      type === "ForEach"
        ? [{ values: [1, 2, 3] }, "{{ parent.taskrun.value == '2' }}"]
        : [{ condition: "false", checkFrequency: { interval: "PT0S" } }, "{{ outputs.loop.iterationCount == 2 }}"];
    const inner = group("inner", [{ id: "exit", type: "core.execution.Exit", state, runIf: isSecond }], {
      finally: [sleep("nap", "PT1M"), step("clean")],
    });
    const loop = { id: "loop", type: `core.flow.${type}`, tasks: [step("round"), inner], ...keys };

    expect(await outcome([loop], 2)).toMatchObject({ state, values: ["round", "clean", "round", "clean"] });
  });

  it("finishes `afterExecution` when its outputs failed after an Exit", async () => {
    const keys = {
      outputs: [{ id: "total", type: "INT", value: "many" }],
      afterExecution: [sleep("nap", "PT1M"), step("after")],
    };

    expect(await outcome([{ id: "exit", type: "core.execution.Exit" }], 1, keys)).toMatchObject({
      state: "FAILED",
      values: ["after"],
    });
  });

  it("keeps to a container's failure while its `errors` wait, though the cause has gone", async () => {
    const choice = {
      id: "choice",
      type: "core.flow.Switch",
      value: "{{ kv('kind') }}",
      defaults: [step("never")],
      errors: [{ id: "mend", type: "core.kv.Set", key: "kind", value: "a" }, sleep("nap", "PT1M"), step("handled")],
    };

    expect(await outcome([choice], 1)).toMatchObject({ state: "FAILED", values: ["handled"] });
  });

  it("lets a `finally` wait on while another branch exits", async () => {
    const cleaning = group("cleaning", [], { finally: [sleep("long", "PT2M"), step("clean")] });
    const exiting = group("exiting", [
      step("first"),
      { id: "write", type: "core.storage.Write", content: "" },
      { id: "exit", type: "core.execution.Exit" },
    ]);

    const { values } = await outcome([{ id: "both", type: "core.flow.Parallel", tasks: [cleaning, exiting] }], 2);

    expect(values).toEqual(["first", "clean"]);
  });
});
