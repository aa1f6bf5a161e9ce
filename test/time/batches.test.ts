import { describe, expect, it } from "vitest";
import { stores } from "../support/service.ts";
import { scheduled, timeService, windowed } from "./support.ts";

const recording = (field: string) => ({
  tasks: [
    {
      id: "record",
      type: "test.Record",
      flow: "flow",
      slot: `{% for event in trigger.events %}{{ event.${field} | date('HH') }};{% endfor %}`,
    },
  ],
});
const hourly = (batch: object) => windowed({ size: "PT1H", startTime: "2030-01-01", batch }, recording("windowStart"));

describe.each(stores)("batched slots on $name", (store) => {
  it("run together, and each ends as its batch does", async () => {
    await using service = await timeService(store, "2030-01-01T05:30:00Z");
    const states = async () => (await service.windows()).slice(0, 5).map(({ state }) => state);
    service.failing.add("flow 02;03;");

    await service.load(hourly({ size: 2, maxWait: "P1D" }));
    expect(service.slots()).toEqual(["00;01;", "02;03;"]);
    expect(await states()).toEqual(["SUCCESS", "SUCCESS", "FAILED", "FAILED", "RUNNING"]);

    service.failing.clear();
    const failed = (await service.windows())[2].executionId;
    await service.ask(`POST /executions/${failed}/restart`);
    expect(await states()).toEqual(["SUCCESS", "SUCCESS", "SUCCESS", "SUCCESS", "RUNNING"]);
  });

  it("fail when their batch never becomes complete", async () => {
    await using service = await timeService(store, "2030-01-01T01:10:00Z");
    await service.load(hourly({ until: "{{ trigger.count == 9 }}", maxWait: "PT10M" }));

    await service.pass("PT10M");

    expect((await service.windows())[0]).toMatchObject({ state: "FAILED", reason: "Its batch did not run." });
  });

  it("are killed with their batch when one is cancelled", async () => {
    await using service = await timeService(store, "2030-01-01T02:10:00Z");
    service.controls.holds = () => true;
    await service.load(hourly({ size: 2, maxWait: "P1D" }));

    await service.ask("POST ./windows/cancel", { start: "2030-01-01T00:00" });

    await expect.poll(() => service.states()).toEqual(["KILLED"]);
  });

  it("are backfilled in batches, and leave no gap for the next backfill", async () => {
    await using service = await timeService(store, "2030-01-01T09:30:00Z");
    await service.load(scheduled({ cron: "0 * * * *", batch: { size: 2, maxWait: "P1D" } }, recording("date")));
    const morning = { start: "2030-01-01 06:00", end: "2030-01-01 09:00" };

    await service.ask("POST ./backfill", morning);

    expect(service.slots()).toEqual(["06;07;", "08;09;"]);
    expect((await service.ask("POST ./backfill", morning)).body.count).toBe(0);
  });

  it("get their backfill's inputs and labels, in batches that hold no live time", async () => {
    await using service = await timeService(store, "2030-01-01T09:30:00Z");
    const inputs = [{ id: "rows", type: "INT", defaults: 1 }];
    const trigger = { cron: "0 * * * *", batch: { size: 2, maxWait: "P1D" } };
    await service.load(scheduled(trigger, { ...recording("date"), inputs }));
    await service.pass("PT1H");
    const early = { start: "2030-01-01 06:00", end: "2030-01-01 07:00", labels: { why: "mended" } };

    expect((await service.ask("POST ./backfill", { ...early, inputs: { rows: "many" } })).text).toContain("rows");
    await service.ask("POST ./backfill", { ...early, inputs: { rows: 5 } });
    await service.pass("PT1H");

    expect(service.slots()).toEqual(["06;07;", "10;11;"]);
    const [backfilled, live] = (await service.executions()).map(({ particulars }) => JSON.parse(particulars));
    expect(backfilled).toMatchObject({ inputs: { rows: 5 }, labels: { why: "mended" } });
    expect(live).toEqual({ inputs: { rows: 1 } });
  });
});
