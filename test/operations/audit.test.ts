import { describe, expect, it, vi } from "vitest";
import { storeUnavailable } from "../../src/store/store.ts";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { stores, type TestService } from "../support/service.ts";
import { webhook } from "./support.ts";

const PAUSE = "POST /triggers/test/flow/hook/pause";

/** Nothing more is stored once `count` commits of a request have been, as when the process dies there. */
function cutOffAfter({ service: { store } }: TestService, count: number) {
  const commit = store.commit.bind(store);
  let left = count;
  return vi.spyOn(store, "commit").mockImplementation((change, options) => {
    const isOfRequest = ["recordChange", "setPaused"].includes(change.kind);
    return isOfRequest && left-- <= 0 ? Promise.reject(storeUnavailable("it is cut off")) : commit(change, options);
  });
}

describe.each(stores)("the record of changes on $name", (store) => {
  it.each([
    { commits: 0, status: 503, health: "OK", records: [] },
    { commits: 1, status: 503, health: "OK", records: [{ confirmed: false }] },
    { commits: 2, status: 200, health: "PAUSED", records: [{ confirmed: false, operation: "triggers.pause" }] },
    { commits: 3, status: 200, health: "PAUSED", records: [{ confirmed: true, operation: "triggers.pause" }] },
  ])("misses no change when the store is cut off after $commits commits", async ({ commits, ...expected }) => {
    await using served = await startServed({ store });
    await served.deploy({ triggers: [webhook()] });

    const fault = cutOffAfter(served, commits);
    const { status } = await served.api.ask(PAUSE);
    fault.mockRestore();

    const { health } = await served.api.ok("GET /triggers/test/flow/hook");
    expect({ status, health, records: (await served.api.ok("GET /audit")).results }).toMatchObject(expected);
  });
});

describe("the record of changes", () => {
  it("says which windows were rerun, and by which filter executions were changed", async () => {
    await using served = await startServed({ clock: manualClock() });
    const hourly = { id: "hourly", type: "core.trigger.TumblingWindow", size: "PT1H", startTime: "2030-01-01T07:00Z" };
    await served.deploy({ triggers: [hourly] });

    await served.api.ok("POST /triggers/test/flow/hourly/windows/rerun?start=2030-01-01T07:00");
    await served.api.ok("POST /executions/restart/by-query?startDate=2030-01-01");

    expect((await served.api.ok("GET /audit?sort=date:asc")).results).toMatchObject([
      { subject: "test/flow/hourly from 2030-01-01T07:00 to 2030-01-01T07:00" },
      { subject: '0 executions: {"startDate":"2030-01-01T00:00:00.000Z"}' },
    ]);
  });

  it("holds a backfill with its range, and no dry run or refusal", async () => {
    await using served = await startServed({ clock: manualClock() });
    await served.deploy({ triggers: [{ id: "hourly", type: "core.trigger.Schedule", cron: "0 * * * *" }] });
    const name = { namespace: "test", flowId: "flow", triggerId: "hourly" };
    const backfill = "POST /triggers/test/flow/hourly/backfill?start=2030-01-01";

    await served.api.ok(`${backfill}&dryRun`);
    await served.api.ok("POST /executions/kill/by-query?all&dryRun");
    const both = await served.api.ask("PUT /triggers", {
      json: { ...name, disabled: true, backfill: { start: "2030-01-01" } },
    });
    await served.api.ok(backfill);

    expect(both.status).toBe(422);
    expect((await served.api.ok("GET /audit")).results).toMatchObject([
      { subject: "test/flow/hourly from 2030-01-01 to the present", confirmed: true },
    ]);
  });
});
