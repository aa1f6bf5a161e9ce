import { describe, expect, it, onTestFinished } from "vitest";
import { serveHttp } from "../support/http.ts";
import { stores } from "../support/service.ts";
import { folderBucket } from "./support/buckets.ts";
import { HOLD, NOTE_KEYS, watching } from "./support/watching.ts";

describe.each(stores)("why, on $name,", (store) => {
  async function asking(files: Record<string, string>, keys = {}, flow = {}) {
    const folder = await folderBucket();
    for (const [key, content] of Object.entries(files)) await folder.put(key, content);
    const watch = await watching({ ...folder.trigger, ...keys }, flow, { store });
    const api = await serveHttp(watch.service);
    onTestFinished(() => api[Symbol.asyncDispose]());
    const ask = (about: string) => api.ok(`GET /why?about=${encodeURIComponent(about)}`);
    const why = async (key: string) => (await ask(folder.address(key))).summary;
    return { folder, watch, api, ask, why };
  }

  it("says who started an execution that has no event", async () => {
    const { api, ask } = await asking({}, {}, { tasks: [{ id: "say", type: "core.debug.Return", format: "ok" }] });
    const { id } = await api.ok("POST /executions/test/flow?wait");

    expect((await ask(id)).summary).toBe(
      `Execution ${id} of test/flow has no event: it was started by service token. It ended SUCCESS.`,
    );
  });

  it("names the execution of an object that ran, by its address, its event or that execution", async () => {
    const { watch, ask, why } = await asking({ a: "x" });
    await watch.runs();
    const [{ id, executionId }] = await watch.service.events();
    const expected = `It started execution ${executionId} of test/flow, which ended SUCCESS.`;

    expect([await why("a"), (await ask(id)).summary, (await ask(executionId as string)).summary]).toEqual([
      expected,
      expected,
      expected,
    ]);
  });

  it("finds an object that shared its execution, also after it was moved away", async () => {
    const { watch, why } = await asking({ a: "x", 'b "é"': "x" }, { maxFiles: 2, action: "DELETE" });
    await watch.runs();
    await watch.poll();

    expect(await why('b "é"')).toContain("ended SUCCESS");
  });

  it("says for each trigger why it does not cover an address", async () => {
    const { folder, ask } = await asking({ "a.txt": "x" }, { suffix: ".csv" });

    expect(await ask(folder.address("a.txt"))).toMatchObject({
      summary: expect.stringContaining("No trigger covers"),
      triggers: [{ triggerId: "watch", covered: false, reason: 'It does not end with the suffix ".csv".' }],
    });
    expect(await ask("https://shop.blob.core.windows.net/orders/a%20b?sig=x")).toMatchObject({
      about: "az://orders/a b",
      triggers: [{ reason: `It watches ${folder.name}/.` }],
    });
  });

  it.each([
    ["is empty", { a: "" }, {}, /EMPTY.*gains content/],
    ["is filtered", { a: "x" }, { when: "{{ trigger.object.size > 5 }}" }, /FILTERED.*size > 5.*tripline replay/],
    ["cannot be judged", { a: "x" }, { when: "{{ trigger.object.size > trigger.object.etag.nothing }}" }, /INVALID/],
    ["repeats a key", { 0: "x", a: "x" }, { dedupe: { key: "same" } }, /DUPLICATE.*dedupe key.*See execution/],
    ["belongs to the baseline", { a: "x" }, { existing: "SKIP" }, /first started/],
    ["does not exist", {}, {}, /no such object/],
    ["is still settling", { a: "x" }, { settle: "PT2S" }, /unchanged for 2 s/],
    ["waits for its marker", { a: "x" }, { completeWhen: "_SUCCESS" }, /"_SUCCESS" marker/],
    [
      "waits in a batch",
      { a: "x", b: "x" },
      { batch: { size: 5, maxWait: "PT1H" } },
      /batch of 2, which closes at 5 events/,
    ],
  ])("explains an object that %s", async (_case, files, keys, explanation) => {
    const { watch, why } = await asking(files, keys, { tasks: [{ ...NOTE_KEYS, value: "ran" }] });
    await watch.runs();

    expect(await why("a")).toMatch(explanation);
  });

  it.each([
    [{}, {}, "its trigger's earlier executions, under its allowConcurrent or maxConcurrency"],
    [{ allowConcurrent: true }, { concurrency: { limit: 1 } }, "the flow's concurrency limit of 1"],
    [{ allowConcurrent: true }, { concurrency: { limit: 1, key: "same" } }, "the concurrency limit of 1 for its key"],
    [{ allowConcurrent: true }, { rateLimit: { limit: 1, per: "PT1H" } }, "the flow's rate limit of 1"],
  ])("names the limit that an execution waits behind, with %j and %j", async (keys, flow, limit) => {
    const { why } = await asking({ a: "x", b: "x", c: "x" }, keys, { tasks: [HOLD], ...flow });

    expect(await why("c")).toContain(`It waits behind ${limit}, with 1 ahead`);
  });

  it("shows a superseded version below the one that took its place", async () => {
    const { folder, watch, ask } = await asking({ a: "x", b: "x" }, {}, { tasks: [HOLD] });
    await folder.put("b", "newer");
    await watch.poll();

    expect((await ask(folder.address("b"))).events).toMatchObject([
      { outcome: "STARTED" },
      { outcome: "SUPERSEDED", state: "CANCELLED" },
    ]);
  });

  it("blames a paused trigger for a version that has not been seen", async () => {
    const { folder, watch, api, why } = await asking({ a: "x" });
    await watch.runs();
    await api.ok("POST /triggers/test/flow/watch/pause");
    await folder.put("a", "newer");

    expect(await why("a")).toMatch(/has not been seen yet.*paused/);
  });

  it("says that an action is stuck and why, until the flow is corrected", async () => {
    const blocked = { prefix: "in/", action: "MOVE", moveTo: { key: "a-file/done" } };
    const { folder, watch, why } = await asking({ "in/a": "x", "a-file": "x" }, blocked);
    await watch.runs();
    expect(await why("in/a")).toMatch(/ended SUCCESS.*being tried again.*a-file/);
    await watch.revise({ moveTo: { key: "done" } });
    await watch.poll();
    await watch.runs();

    expect(await why("in/a")).toMatch(/ended SUCCESS\.$/);
    expect(await folder.contents()).toEqual({ "done/a": "x", "a-file": "x" });
  });

  it("explains a held event and a rejected one", async () => {
    const { watch, api, ask } = await asking({});
    const signed = {
      id: "signed",
      type: "core.trigger.Webhook",
      key: "signed",
      signature: { scheme: "GITHUB", secret: "s" },
    };
    await watch.service.deploy({ triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key" }, signed] });
    await api.ok("POST /triggers/test/flow/hook/pause");
    for (const key of ["key", "signed"]) await api.ask(`POST /executions/webhook/test/flow/${key}`, { json: {} });
    const answers = await Promise.all((await watch.service.events()).map(({ id }) => ask(id)));

    expect(answers.map(({ summary }) => summary)).toEqual([
      expect.stringMatching(/HELD.*resumed/),
      expect.stringMatching(/REJECTED.*ignature/),
    ]);
  });
});
