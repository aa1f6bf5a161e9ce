import { describe, expect, it } from "vitest";
import { restartExecution } from "../../src/intake/restart.ts";
import { replayEvent } from "../../src/intake/starts.ts";
import { probe } from "../support/probe.ts";
import { startService, type TestService } from "../support/service.ts";

const step = (id: string, keys = {}) => ({ id, type: "test.Probe", value: id, ...keys });

async function restart(service: TestService, id: string) {
  await restartExecution(service.service, await service.finished(id), "a test");
  return service.finished(id);
}

describe("a restart", () => {
  it("starts the items that the failure had held back", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ plugins: [plugin] });
    const work = step("work", { value: "{{ taskrun.value }}", failures: "{{ taskrun.value == 'a' ? 1 : 0 }}" });
    await service.deploy({ tasks: [{ id: "each", type: "core.flow.ForEach", values: ["a", "b"], tasks: [work] }] });

    expect((await restart(service, await service.begin())).state).toBe("SUCCESS");
    expect(values()).toEqual(["a", "a", "b"]);
  });

  it("does not run the tasks that a successful Exit had left out", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ plugins: [plugin] });
    await service.deploy({
      tasks: [{ id: "exit", type: "core.execution.Exit" }, step("never")],
      outputs: [{ id: "total", type: "INT", value: "many" }],
    });

    await restart(service, await service.begin());

    expect(values()).toEqual([]);
  });

  it("is refused once the execution's event is no longer kept", async () => {
    await using service = await startService();
    await service.deploy({
      triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key" }],
      tasks: [{ id: "boom", type: "core.execution.Fail" }],
    });
    const { id, eventId } = (await service.push()).json();
    await service.finished(id);
    const [event] = await service.query("SELECT * FROM events");
    const { executionId = "" } = await replayEvent(service.service, event);
    await service.finished(executionId);
    await service.service.store.commit({ kind: "pruneExecutions", ids: [id] });
    await service.service.store.commit({ kind: "pruneEvents", ids: [eventId] });

    await expect(restart(service, executionId)).rejects.toThrow("is no longer kept");
  });
});
