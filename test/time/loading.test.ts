import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import type { Flow } from "../../src/flow/compiled.ts";
import { checkDependencies } from "../../src/flow/dependencies.ts";
import { loadFlow } from "../../src/flow/load.ts";

const catalogue = createCatalogue();

function load(type: string, keys: object, id = "flow") {
  const triggers = [{ id: "time", type: `io.kestra.plugin.core.trigger.${type}`, ...keys }];
  const source = stringify({
    id,
    namespace: "test",
    triggers,
    tasks: [{ id: "log", type: "core.log.Log", message: "" }],
  });
  const { flow, problems } = loadFlow(source, { catalogue });
  const lines = source.split("\n");
  const said = problems.map(
    ({ severity, at, problem, fix }) => `${severity} ${lines[(at?.line ?? 0) - 1]?.trim()} | ${problem} ${fix}`,
  );
  return { flow, said };
}

const monthly = (keys: object) => ({ recurrence: { frequency: "Month", startTime: "2030-04-01", ...keys } });
const onHolidays = (place: object) => ({
  cron: "@daily",
  conditions: [{ type: "core.condition.PublicHoliday", ...place }],
});
const HOURLY = { size: "PT1H", startTime: "2030-01-01" };

describe("loading a time trigger", () => {
  it.each([
    [{ cron: "0 6 31 4 *" }, /^error cron: .*matches no date/],
    [onHolidays({ country: "UK" }), /^error country: .*no holiday calendar.*GB/],
    [onHolidays({ country: "DE", subDivision: "XX" }), /^error subDivision: .*BY/],
    [{ cron: "" }, /^error cron: .*0 fields/],
    [{ cron: "9 * *" }, /^error cron: .*3 fields/],
    [{ cron: "0 0 9 * * *" }, /^error cron: .*withSeconds: true/],
    [{ cron: "0 25 * * *" }, /^error cron: .*hour \(0-23\)/],
    [{ cron: "H 9 * * *" }, /^error cron: .*H is not supported/],
    [{ cron: "0 25 * * *", timezone: "{{ envs.zone }}" }, /^error cron: /],
    [{ cron: "@daily", timezone: "Europe/Nowhere" }, /^error timezone: .*not a time zone/],
    [{ cron: "@daily", timezone: "Europe/Berln" }, /^error timezone: .*Europe\/Berlin/],
    [{ cron: "@daily", startTime: "01/03/2027" }, /^error startTime: .*1 March or 3 January/],
    [
      { cron: "@yearly", startTime: "2030-02-01", endTime: "2030-03-01" },
      /^error cron: .*between its start and its end/,
    ],
    [{}, /^error .*either cron or recurrence/],
    [{ cron: "@daily", ...monthly({}) }, /^error .*not both/],
    [{ recurrence: { frequency: "Day" } }, /^error .*needs a startTime/],
    [monthly({ interval: 12, schedule: { monthDays: [31] } }), /^error .*recurrence matches no date/],
    [monthly({ schedule: { monthDays: [0] } }), /^error /],
    [monthly({ schedule: { weekDays: "Monday" } }), /^error weekDays: .*frequency: Week/],
    [monthly({ schedule: { monthDays: 1, monthlyOccurrences: [{ day: "Monday" }] } }), /^error .*cannot be combined/],
    [{ ...monthly({}), startTime: "2030-01-01" }, /^error startTime: .*also given/],
    [monthly({ frequency: "Hour", schedule: { hours: 3 } }), /^warning .*ignored/],
    [
      monthly({ startTime: "2030-01-01T09:00:00Z", timeZone: "Tokyo Standard Time" }),
      /^warning startTime: .*ends in Z/,
    ],
    [
      { cron: "@daily", conditions: [{ type: "core.condition.TimeBetween", after: "noonish" }] },
      /^error after: .*time of day/,
    ],
    [
      {
        cron: "@daily",
        conditions: [{ type: "core.condition.DateTimeBetween", after: "2031-01-01", before: "2030-01-01" }],
      },
      /^warning .*never holds/,
    ],
  ])("points at what is wrong with the schedule %j", (keys, message) => {
    expect(load("Schedule", keys).said).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    [{ size: "PT0.5S" }, /^error size: .*one second/],
    [{ size: "1h" }, /^error size: .*PT1H/],
    [{ size: "P1.5D" }, /^error size: .*whole days/],
    [{ endTime: "2030-01-01 00:30" }, /^error endTime: .*No whole window/],
    [{ allowConcurrent: true }, /^error allowConcurrent: .*maxConcurrency/],
    [{ dependsOn: [{ self: true }] }, /^error .*wait for itself.*offset: -PT1H/],
    [{ dependsOn: [{ self: true, offset: "-PT1H", size: "PT2H" }] }, /^error offset: .*wait for itself/],
    [{ dependsOn: [{ triggerId: "time", offset: "PT1H" }] }, /^error offset: .*wait for itself/],
    [{ dependsOn: [{ flowId: "other" }] }, /^error .*either a triggerId or self/],
  ])("points at what is wrong with the windows %j", (keys, message) => {
    expect(load("TumblingWindow", { ...HOURLY, ...keys }).said).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    ["Schedule", { cron: "0 6 29 2 *" }],
    ["Schedule", { cron: "{{ envs.cron }}", timezone: "{{ envs.zone }}" }],
    ["Schedule", monthly({ interval: "2", frequency: "month", schedule: { hours: "6", minutes: [] } })],
    [
      "TumblingWindow",
      { ...HOURLY, size: "pt1h", maxConcurrency: 0, dependsOn: [{ self: true, offset: "-PT2H", size: "PT2H" }] },
    ],
    ["TumblingWindow", { ...HOURLY, timezone: "{{ envs.zone }}", endTime: "2030-01-01T00:30:00Z" }],
  ])("accepts the %s %j", (type, keys) => {
    expect(load(type, keys).said).toEqual([]);
  });

  it("refuses two schedules that would share one position", () => {
    const triggers = ["a", "b"].map((id) => ({ id, type: "core.trigger.Schedule", cron: "@daily", stateKey: "same" }));
    const source = stringify({
      id: "flow",
      namespace: "test",
      triggers,
      tasks: [{ id: "log", type: "core.log.Log", message: "" }],
    });
    expect(loadFlow(source, { catalogue }).problems).toMatchObject([{ code: "flow.shared-cursor" }]);
  });

  it("finds a cycle across flows, and an upstream that is not among them", () => {
    const waitingFor = (id: string, flowId: string) =>
      load("TumblingWindow", { ...HOURLY, dependsOn: [{ flowId, triggerId: "time" }] }, id).flow as Flow;
    const problems = checkDependencies([
      waitingFor("a", "b"),
      waitingFor("b", "a"),
      waitingFor("c", "a"),
      waitingFor("d", "gone"),
    ]);
    expect(problems.map(({ code, severity }) => `${severity} ${code}`)).toEqual([
      "error window.cycle",
      "error window.cycle",
      "warning window.unknown-upstream",
    ]);
    expect(problems[0]?.problem).toContain("test/a/time waits for test/b/time waits for test/a/time");
  });
});
