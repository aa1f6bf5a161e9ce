import { describe, expect, it } from "vitest";
import { startServed, type TestApi } from "../support/http.ts";
import { failing, HOOK, logging, returning, tokenFor, webhook } from "./support.ts";

/** All that there is to read about the flow test/flow and one of its executions. */
async function everythingShown(api: TestApi, { id, eventId }: { id: string; eventId: string }, token?: string) {
  const paths = [
    "overview",
    "flows",
    "flows/test/flow",
    "flows/test/flow?revision=1",
    "flows/test/flow/revisions",
    "triggers",
    "triggers/test/flow/hook",
    "events",
    `events/${eventId}`,
    "executions",
    `executions/${id}`,
    `executions/${id}/follow`,
    `logs/${id}`,
    `logs/${id}/follow`,
  ];
  return JSON.stringify(await Promise.all(paths.map((path) => api.ok(`GET /${path}`, { token }))));
}

describe("what the API shows", () => {
  it("holds no secret, and a search cannot spell one out", async () => {
    await using served = await startServed({ env: { TRIPLINE_SECRET_KEY: "hush-hush-1234" } });
    const secret = "{{ secret('KEY') }}";
    await served.deploy({
      triggers: [webhook({ key: secret, labels: { leak: secret } })],
      tasks: [returning(secret), failing("fail", { errorMessage: secret })],
      outputs: [{ id: "leak", type: "STRING", value: secret }],
    });
    const run = await served.api.ok("POST /executions/webhook/test/flow/hush-hush-1234", {
      json: { echo: "hush-hush-1234", plain: "in the open" },
    });
    await served.finished(run.id);

    const shown = await everythingShown(served.api, run);

    expect(shown).toContain("in the open");
    expect(shown).not.toContain("hush-hush");
    expect(JSON.stringify(run)).not.toContain("hush-hush");
    for (const list of ["executions", "events"]) {
      expect((await served.api.ok(`GET /${list}?q=hush-h`)).total).toBe(0);
      expect((await served.api.ok(`GET /${list}?q=the open`)).total).toBe(1);
    }
  });

  it("holds no SECRET input, wherever it came from or went", async () => {
    await using served = await startServed();
    await served.deploy({
      inputs: [{ id: "pin", type: "SECRET" }],
      triggers: [webhook({ inputs: { pin: "{{ trigger.body.pin }}" } })],
      tasks: [returning("is {{ inputs.pin }}"), logging("{{ inputs.pin }}")],
      outputs: [{ id: "copy", type: "STRING", value: "{{ inputs.pin }}" }],
    });
    const run = await served.api.ok(`POST ${HOOK}`, { json: { pin: "swordfish" } });
    await served.finished(run.id);

    expect(await everythingShown(served.api, run)).not.toMatch(/swordfish|encrypted:/);
    for (const list of ["executions", "events"]) expect((await served.api.ok(`GET /${list}?q=swordf`)).total).toBe(0);
    expect(await served.api.ok(`GET /executions/${run.id}`)).toMatchObject({
      inputs: { pin: "******" },
      taskRunList: [{ outputs: { value: "is ******" } }, {}],
    });
  });

  it("holds no webhook key in the form of a pause, for a viewer", async () => {
    await using served = await startServed();
    const onResume = [{ id: "approved", type: "BOOL", description: `Or call ${HOOK}` }];
    await served.deploy({ triggers: [webhook()], tasks: [{ id: "wait", type: "core.flow.Pause", onResume }] });
    const id = await served.begin();
    await expect.poll(() => served.states()).toEqual(["PAUSED"]);

    const form = await served.api.ok(`GET /executions/${id}/resume`, { token: await tokenFor(served.api, "viewer") });

    expect(form.inputs).toMatchObject([{ description: "Or call /executions/webhook/test/flow/******" }]);
  });

  it("stops coming to a follower whose token is revoked", async () => {
    await using served = await startServed();
    await served.deploy({ tasks: [{ id: "wait", type: "core.flow.Pause" }, logging("Only for those who may")] });
    const id = await served.begin();
    await expect.poll(() => served.states()).toEqual(["PAUSED"]);
    const stream = await served.api.fetch(`/logs/${id}/follow`, { token: await tokenFor(served.api, "viewer") });

    await served.api.ok("DELETE /tokens/viewer");
    await served.api.ok(`POST /executions/${id}/resume`);

    const received = await stream.text();
    expect(received).toContain("access.unauthorized");
    expect(received).not.toContain("Only for those who may");
  });

  it("holds no webhook key for a viewer, not even one from a variable or an earlier revision", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook({ key: "an-earlier-key" })] });
    await served.deploy({
      description: `Call ${HOOK}`,
      variables: { key: "long-random-key" },
      triggers: [webhook({ key: "{{ vars.key }}" })],
      tasks: [logging("{{ vars.key }}")],
    });
    const run = await served.api.ok(`POST ${HOOK}`, { headers: { "x-original-uri": HOOK } });
    await served.finished(run.id);

    expect(await everythingShown(served.api, run, await tokenFor(served.api, "viewer"))).not.toMatch(
      /long-random-key|an-earlier-key/,
    );
    expect(await everythingShown(served.api, run, await tokenFor(served.api, "operator"))).toContain(
      `"webhookUrl":"${served.api.url}/api/v1${HOOK}"`,
    );
  });
});
