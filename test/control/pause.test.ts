import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { stores } from "../support/service.ts";

const paused = (keys: object, message = "after") => ({
  tasks: [
    { id: "hold", type: "core.flow.Pause", ...keys },
    { id: "say", type: "core.log.Log", message },
  ],
});

describe.each(stores)("a pause on $name", (store) => {
  it("asks for its inputs, refuses bad ones, and goes on with good ones", async () => {
    await using service = await startServed({ store });
    const onPause = { id: "tell", type: "core.log.Log", message: "waiting" };
    const onResume = [{ id: "count", type: "INT", max: 5 }];
    await service.deploy(
      paused({ onPause, onResume }, "{{ outputs.hold.onResume.count + 1 }} {{ outputs.hold.resumed.to }}"),
    );
    const id = await service.begin();
    await expect.poll(() => service.states()).toEqual(["PAUSED"]);
    const resume = async (count: number) =>
      (await service.api.ask(`POST /executions/${id}/resume`, { json: { count } })).status;

    expect(await service.api.ok(`GET /executions/${id}/resume`)).toMatchObject({
      taskId: "hold",
      inputs: [{ id: "count" }],
    });
    expect([await resume(6), await resume(4)]).toEqual([422, 204]);

    expect(await service.finished(id)).toMatchObject({ state: "SUCCESS", messages: ["waiting", "5 SUCCESS"] });
    expect(await resume(4)).toBe(409);
  });

  it("says which inputs apply so far, with choices that show no secret", async () => {
    await using service = await startServed({ store });
    const dependsOn = { inputs: ["approved"], condition: "{{ not inputs.approved }}" };
    const onResume = [
      { id: "approved", type: "BOOL" },
      { id: "reason", type: "SELECT", expression: "{{ ['late', inputs.token] }}", dependsOn },
    ];
    await service.deploy({ inputs: [{ id: "token", type: "SECRET" }], ...paused({ onResume }) });
    const id = await service.begin({ token: "open-sesame" });
    await expect.poll(() => service.states()).toEqual(["PAUSED"]);
    const asked = async (approved: boolean) =>
      (await service.api.ok(`POST /executions/${id}/resume/inputs`, { json: { approved } })).results;

    expect(await asked(true)).toEqual([{ id: "approved" }]);
    expect(await asked(false)).toEqual([{ id: "approved" }, { id: "reason", values: ["late", "******"] }]);
    expect(await service.states()).toEqual(["PAUSED"]);
  });

  it("is resumed in bulk", async () => {
    await using service = await startServed({ store });
    await service.deploy(paused({}));
    await Promise.all([service.begin(), service.begin()]);
    await expect.poll(() => service.states()).toEqual(["PAUSED", "PAUSED"]);

    await service.api.ok("POST /executions/resume/by-query", { json: { all: true } });

    await expect.poll(() => service.states()).toEqual(["SUCCESS", "SUCCESS"]);
  });

  it.each([
    [{ pauseDuration: "PT1H" }, "SUCCESS", true],
    [{ delay: "PT1H", behavior: "WARN" }, "WARNING", true],
    [{ pauseDuration: "PT1H", behavior: "FAIL" }, "FAILED", false],
    [{ pauseDuration: "PT1H", behavior: "CANCEL" }, "CANCELLED", false],
    [{ timeout: "PT1H" }, "FAILED", false],
  ])("with %o ends as %s when nobody comes", async (keys, state, goesOn) => {
    const clock = manualClock();
    await using service = await startServed({ store, clock });
    await service.deploy(paused(keys));
    const id = await service.begin();
    await service.idle();

    clock.advance("PT1H");

    const execution = await service.finished(id);
    expect([execution.state, execution.messages.includes("after")]).toEqual([state, goesOn]);
  });
});
