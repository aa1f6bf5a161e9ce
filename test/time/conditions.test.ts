import Holidays from "date-holidays";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { zoneNamed } from "../../src/calendar/zone.ts";
import { loadFlow } from "../../src/flow/load.ts";
import { parseDate } from "../../src/model/dates.ts";

const catalogue = createCatalogue();
const condition = (type: string, keys = {}) => ({ type: `io.kestra.plugin.core.condition.${type}`, ...keys });

/** Tries a condition on a schedule's time in Auckland, or with `asSlot` false on that time as the present. */
async function holds(written: object, when: string, asSlot = true) {
  const triggers = [{ id: "time", type: "core.trigger.Schedule", cron: "@daily", conditions: [written] }];
  const source = stringify({
    id: "flow",
    namespace: "test",
    triggers,
    tasks: [{ id: "log", type: "core.log.Log", message: "" }],
  });
  const { flow, problems } = loadFlow(source, { catalogue });
  expect(problems).toEqual([]);
  const zone = zoneNamed("Pacific/Auckland");
  const { time } = parseDate(when, zone.name);
  const trigger = asSlot ? { date: zone.zoned(time) } : {};
  const functions = { now: () => (asSlot ? 0 : time), secret: () => "" };
  return flow?.triggers[0]?.filters[0]?.holds({ get: (name) => (name === "trigger" ? trigger : undefined), functions });
}

const MONDAY = condition("DayWeek", { dayOfWeek: "MONDAY" });

describe("a calendar condition", () => {
  it.each([
    [MONDAY, "2027-03-01 06:00", "2027-03-02 06:00"],
    [condition("DayWeek", { dayOfWeek: "monday", date: "{{ trigger.date }}" }), "2027-03-01 06:00", "2027-03-02 06:00"],
    [{ ...MONDAY, timezone: "UTC" }, "2027-03-02 06:00", "2027-03-01 06:00"],
    [condition("DayWeekInMonth", { dayOfWeek: "SUNDAY", dayInMonth: "FIRST" }), "2027-03-07", "2027-03-14"],
    [condition("DayWeekInMonth", { dayOfWeek: "MONDAY", dayInMonth: "FOURTH" }), "2027-03-22", "2027-03-29"],
    [condition("DayWeekInMonth", { dayOfWeek: "WEDNESDAY", dayInMonth: "LAST" }), "2027-03-31", "2027-03-24"],
    [condition("Weekend"), "2027-03-06", "2027-03-05 23:59"],
    [condition("PublicHoliday", { country: "NZ" }), "2027-02-06", "2027-02-14"],
    [condition("PublicHoliday", { country: "de", subDivision: "DE-BY" }), "2027-01-06", "2027-10-31"],
    [condition("DateTimeBetween", { after: "2027-03-01", before: "2027-03-05" }), "2027-03-01 00:01", "2027-03-01"],
    [condition("DateTimeBetween", { before: "2027-03-01T00:00:00Z" }), "2027-03-01 12:59", "2027-03-01 13:00"],
    [condition("TimeBetween", { after: "8:00", before: "17:00" }), "2027-03-01 16:59", "2027-03-01 17:00"],
    [condition("TimeBetween", { after: "22:00", before: "06:00" }), "2027-03-01 03:00", "2027-03-01 12:00"],
    [
      condition("TimeBetween", { after: "08:00:00+02:00", before: "15:00:00Z" }),
      "2027-03-01 14:30Z",
      "2027-03-01 05:30Z",
    ],
    [condition("TimeBetween", { after: "20:00:00-05:00" }), "2027-03-01 04:00Z", "2027-03-01 05:30Z"],
    [condition("Or", { conditions: [MONDAY, condition("Weekend")] }), "2027-03-07", "2027-03-02"],
    [condition("Not", { conditions: [MONDAY, condition("Weekend")] }), "2027-03-02", "2027-03-07"],
    [condition("Expression", { expression: "{{ trigger.date | date('dd') == '01' }}\n" }), "2027-03-01", "2027-03-02"],
  ])("%j holds at %s and not at %s", async (written, yes, no) => {
    expect([await holds(written, yes), await holds(written, no)]).toEqual([true, false]);
  });

  it("reads the present, in UTC, on a trigger that has no time of its own", async () => {
    expect([await holds(MONDAY, "2027-03-01 23:00Z", false), await holds(MONDAY, "2027-03-01 06:00", false)]).toEqual([
      true,
      false,
    ]);
  });

  // After an upgrade of the calendars, `vitest --update` writes the list again.
  it("knows at load the very places that have a holiday calendar", async () => {
    const calendars = new Holidays();
    const regionsOf = (country: string) => Object.keys(calendars.getStates(country) ?? {}).join(", ");
    const places = Object.keys(calendars.getCountries()).map((country) => [country, regionsOf(country)]);
    await expect(`${JSON.stringify(Object.fromEntries(places), null, 2)}\n`).toMatchFileSnapshot(
      "../../src/calendar/holiday-regions.json",
    );
  });
});
