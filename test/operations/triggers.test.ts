import { describe, expect, it } from "vitest";
import { startServed } from "../support/http.ts";
import { stores } from "../support/service.ts";
import { HOOK, logging, webhook } from "./support.ts";

const TRIGGER = "/triggers/test/flow/hook";

describe.each(stores)("triggers on $name", (store) => {
  it("hold pushed events while paused, and start them on resume", async () => {
    await using served = await startServed({ store });
    const { api } = served;
    await served.deploy({ triggers: [webhook()] });

    expect(await api.ok(`POST ${TRIGGER}/pause`)).toMatchObject({
      health: "PAUSED",
      pausedBecause: "Paused by service token.",
    });
    expect(await api.ask(`POST ${HOOK}`)).toMatchObject({ status: 202, body: { outcome: "HELD" } });
    const [listed] = (await api.ok("GET /triggers?health=PAUSED")).results;
    expect(await api.ok("PUT /triggers", { json: { ...listed, disabled: false } })).toMatchObject({
      health: "OK",
      webhookUrl: `${api.url}/api/v1${HOOK}`,
    });

    await expect.poll(() => served.states()).toEqual(["SUCCESS"]);
  });

  it("show why they fail, in the list, the overview and the metrics", async () => {
    await using served = await startServed({ store });
    await served.deploy({ triggers: [webhook({ key: "{{ secret('NONE') }}" }), webhook({ id: "fine" })] });
    const failing = { triggerId: "hook", health: "FAILING", lastError: expect.stringContaining('no secret "NONE"') };

    await expect
      .poll(() => served.api.ok("GET /triggers"))
      .toMatchObject({ total: 2, results: [failing, { health: "OK" }] });
    expect(await served.api.ok("GET /overview")).toMatchObject({
      triggers: { OK: 1, FAILING: 1 },
      failingTriggers: [failing],
    });
    expect(await served.api.ok("GET //metrics")).toContain(
      'tripline_trigger_failing{namespace="test",flow="flow",trigger="hook"} 1',
    );
  });
});

describe("a trigger", () => {
  it("that its flow disables is paused, and cannot be resumed", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook({ disabled: true })] });

    expect(await served.api.ok(`GET ${TRIGGER}`)).toMatchObject({ health: "PAUSED", disabledInSource: true });
    expect((await served.api.ask(`POST ${TRIGGER}/resume`)).status).toBe(409);
  });

  it("takes a test event through its filters and inputs, and uses up no dedupe key", async () => {
    await using served = await startServed();
    const keys = {
      when: "{{ trigger.body.paid }}",
      inputs: { order: "{{ trigger.body.id }}" },
      dedupe: { key: "{{ trigger.body.id }}" },
    };
    await served.deploy({
      inputs: [{ id: "order", type: "INT" }],
      triggers: [webhook(keys)],
      tasks: [logging("{{ inputs.order }} {{ trigger.body.paid }}")],
    });
    const test = (body: object) => served.api.ok(`POST ${TRIGGER}/test`, { json: { body } });

    expect(await test({ id: 7, paid: false })).toMatchObject({ outcome: "FILTERED" });
    const { executionId } = await test({ id: 7, paid: true });

    expect(await served.finished(executionId)).toMatchObject({
      messages: ["7 true"],
      labels: { "system.test": "hook" },
    });
    expect(await served.api.ok(`POST ${HOOK}`, { json: { id: 7, paid: true } })).toMatchObject({ outcome: "STARTED" });
  });
});
