import { describe, expect, it } from "vitest";
import { zoneNamed } from "../../src/calendar/zone.ts";
import { windowStart } from "../../src/triggers/flow/window.ts";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const named = (flowId: string) => ({ namespace: "test", flowId });
const afterFlow = (flowId: string) => ({ type: "core.condition.ExecutionFlow", ...named(flowId) });
const listener = (trigger: object, value = "{{ trigger.flowId }} {{ trigger.state }}", id = "next") => ({
  id,
  triggers: [{ id: "after", type: "core.trigger.Flow", ...trigger }],
  tasks: [{ id: "see", type: "test.Probe", value }],
});
const source = (id: string) => ({ id, outputs: [{ id: "name", type: "STRING", value: id }] });

describe.each(stores)("a Flow trigger on $name", (store) => {
  async function setUp(...flows: Record<string, unknown>[]) {
    const clock = manualClock();
    const { plugin, values } = probe();
    const service = await startService({ store, clock, plugins: [plugin] });
    await service.deploy(...flows);
    const run = async (...ids: string[]) => {
      for (const id of ids) await service.run(undefined, `test/${id}`);
      await expect.poll(() => service.query("SELECT id FROM notices")).toEqual([]);
      await service.idle();
    };
    return { service, clock, run, values, [Symbol.asyncDispose]: () => service.stop() };
  }

  it("fans one event out through a master flow, with its outputs and files", async () => {
    const master = {
      id: "master",
      triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key", fetchType: "STORE" }],
      outputs: [{ id: "file", type: "FILE", value: "{{ trigger.uri }}" }],
    };
    const modern = listener({ dependsOn: [named("master")] }, "{{ read(trigger.outputs.master.file) }}", "modern");
    const classic = {
      ...listener(
        { conditions: [afterFlow("master")], inputs: { said: "{{ outputs.noop.value }}" } },
        "{{ inputs.said }} {{ read(trigger.outputs.file) }}",
      ),
      inputs: [{ id: "said", type: "STRING" }],
    };
    await using test = await setUp(master, modern, classic);
    await test.service.push("payload", { flow: "test/master" });
    await expect.poll(() => test.values().sort()).toEqual(["ok payload", "payload"]);
  });

  it("hears only the executions that its conditions choose, and keeps no event for the rest", async () => {
    const conditions = [
      { type: "core.condition.ExecutionStatus", notIn: ["SUCCESS"] },
      { type: "core.condition.ExecutionNamespace", namespace: "te", comparison: "PREFIX" },
      { type: "core.condition.ExecutionLabels", labels: { team: "data" } },
      { type: "core.condition.Not", conditions: [{ type: "core.condition.HasRetryAttempt" }] },
    ];
    const tasks = [{ id: "fail", type: "core.execution.Fail" }];
    const labels = { team: "data" };
    await using test = await setUp(
      listener({ conditions }),
      { id: "bad", tasks, labels },
      { id: "other", tasks },
      { id: "good", labels },
    );
    await test.run("good", "other", "bad");
    expect(test.values()).toEqual(["bad FAILED"]);
    expect(await test.service.events()).toHaveLength(1);
  });

  const both = [named("a"), named("b")];
  const expression = { field: "EXPRESSION", type: "IS_TRUE", value: "{{ trigger.outputs.name == 'b' }}" };
  it.each([
    ["dependsOn", { dependsOn: both }],
    [
      "preconditions",
      { preconditions: { id: "both", flows: [named("a")], where: [{ id: "b", filters: [expression] }] } },
    ],
    [
      "MultipleCondition",
      {
        conditions: [
          {
            id: "both",
            type: "core.condition.MultipleCondition",
            window: "P1D",
            conditions: { a: afterFlow("a"), b: afterFlow("b") },
          },
        ],
      },
    ],
  ])("waits for all of its %s within a day, through a restart, and then anew", async (_form, trigger) => {
    await using test = await setUp(source("a"), source("b"), listener(trigger, "{{ trigger.upstreams | length }}"));
    await test.run("a");
    test.clock.advance("P1D");
    await test.run("b", "b");
    expect(test.values()).toEqual([]);
    expect((await test.service.events()).at(-1)?.reason).toMatch(/still waits for (test\/)?a/);

    await test.service.restart();
    await test.run("a", "a");
    expect(test.values()).toEqual(["2"]);
  });

  it("fires for at least so many of its dependencies, each under its own `when`", async () => {
    const dependsOn = [named("a"), { ...named("b"), when: "{{ outputs.name == 'other' }}" }, named("c")];
    const value = "{{ trigger.outputs.a.name }}{{ trigger.outputs.c.name }}";
    await using test = await setUp(
      source("a"),
      source("b"),
      source("c"),
      listener({ dependsOn, mode: "AT_LEAST", minSatisfied: 2 }, value),
    );
    await test.run("a", "b");
    expect(test.values()).toEqual([]);
    await test.run("c");
    expect(test.values()).toEqual(["ac"]);
  });

  it("stops flows that would trigger each other without end, and says why", async () => {
    await using test = await setUp(
      listener({ dependsOn: [named("pong")] }, "ping", "ping"),
      listener({}, "pong", "pong"),
    );
    await test.run("ping");
    await expect
      .poll(async () => (await test.service.events("test/ping")).map(({ reason }) => reason))
      .toEqual([expect.stringContaining("without end: test/ping → test/pong → test/ping")]);
    await test.service.idle();
    expect(test.values()).toEqual(["ping", "pong"]);
  });

  it("can hear that an execution has started or paused", async () => {
    const waiting = { id: "waiting", tasks: [{ id: "approve", type: "core.flow.Pause" }] };
    await using test = await setUp(
      waiting,
      listener({ states: ["RUNNING", "PAUSED"], conditions: [afterFlow("waiting")] }),
    );
    await test.service.begin(undefined, "test/waiting");
    await expect.poll(() => test.values().sort()).toEqual(["waiting PAUSED", "waiting RUNNING"]);
  });
});

it.each([
  [{}, "2030-01-05T00:00Z"],
  [{ window: 6 * 3600_000, windowAdvance: 3600_000 }, "2030-01-05T01:00Z"],
  [{ timezone: zoneNamed("America/New_York") }, "2030-01-04T05:00Z"],
  [{ type: "SLIDING_WINDOW" as const }, "2030-01-04T03:00Z"],
  [{ startTime: "22:00", endTime: "04:00" }, "2030-01-04T22:00Z"],
  [{ deadline: "06:00:00+02:00" }, "2030-01-04T22:00Z"],
  [{ deadline: "02:00" }, undefined],
])("the window %j that holds 03:00 UTC on 5 January begins at %s", (rule, start) => {
  expect(windowStart(rule, Date.parse("2030-01-05T03:00Z"))).toBe(start && Date.parse(start));
});
