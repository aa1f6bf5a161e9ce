import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { stores } from "../support/service.ts";
import { eventsOf, failing, HOOK, logging, probing, returning, webhook } from "./support.ts";

const RUN = "POST /executions/test/flow";
const withFile = {
  inputs: [
    { id: "data", type: "FILE" },
    { id: "count", type: "INT", defaults: 1 },
  ],
  tasks: [logging("{{ inputs.count + 1 }} {{ read(inputs.data) }}")],
};

function formOf(...parts: [string, string | File][]) {
  const form = new FormData();
  for (const [name, value] of parts) form.append(name, value);
  return form;
}

describe.each(stores)("executions on $name", (store) => {
  it("lists an execution with large inputs by its latest labels, and can give it without its values", async () => {
    await using served = await startServed({ store });
    await served.deploy({ inputs: [{ id: "note", type: "STRING" }], tasks: [returning("{{ inputs.note }}")] });
    const note = "large ".repeat(5000);
    const { id } = await served.api.ok(`${RUN}?wait&labels=team:a`, { json: { note } });
    await served.api.ok(`POST /executions/${id}/labels`, { json: { checked: "yes" } });

    const { results } = await served.api.ok("GET /executions/search?brief");
    const { text, body } = await served.api.ask(`GET /executions/${id}?values=false`);

    expect(results).toMatchObject([{ labels: [{ key: "team" }, { key: "checked" }], startedBy: expect.any(String) }]);
    expect(body).toMatchObject({ ...results[0], taskRunList: [{ state: { current: "SUCCESS" } }] });
    expect(text).not.toContain("large");
    expect((await served.api.ok(`GET /executions/${id}`)).inputs).toEqual({ note });
  });

  it("runs a flow by hand, and gives it in Kestra's shape", async () => {
    await using served = await startServed({ store, clock: manualClock() });
    const outputs = [{ id: "said", type: "STRING", value: "{{ outputs.say.value }}" }];
    await served.deploy({
      labels: { team: "a" },
      inputs: [{ id: "name", type: "STRING" }],
      tasks: [returning("Hi {{ inputs.name }}")],
      outputs,
    });

    const execution = await served.api.ok(`${RUN}?wait=true&labels=url:http://x`, { json: { name: "Ada" } });

    const date = "2030-01-01T08:30:00.000Z";
    const histories = ["CREATED", "RUNNING", "SUCCESS"].map((state) => ({ state, date }));
    const state = { current: "SUCCESS", histories, startDate: date, endDate: date, duration: "PT0S" };
    expect(execution).toMatchObject({
      namespace: "test",
      flowId: "flow",
      flowRevision: 1,
      state,
      inputs: { name: "Ada" },
      outputs: { said: "Hi Ada" },
      labels: [
        { key: "team", value: "a" },
        { key: "url", value: "http://x" },
      ],
      originalId: execution.id,
      taskRunList: [
        { taskId: "say", executionId: execution.id, outputs: { value: "Hi Ada" }, attempts: [{ state }], state },
      ],
      url: `${served.api.url}/executions/${execution.id}`,
    });
    expect(await served.api.ok(`GET /main/executions/${execution.id}`)).toEqual(execution);
  });

  it("starts one run for requests that share an idempotency key", async () => {
    await using served = await startServed({ store });
    await served.deploy({});

    const runs = await Promise.all([1, 2, 3].map(() => served.api.ok(RUN, { headers: { "Idempotency-Key": "once" } })));

    expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
    expect(await served.executions()).toHaveLength(1);
  });

  it("follows an execution and its log to the end, and goes on after a given batch", async () => {
    const { plugin, calls } = probe();
    await using served = await startServed({ store, plugins: [plugin] });
    await served.deploy({
      tasks: [logging("before", "first"), probing("held", { hold: true }), logging("after", "last")],
    });
    const id = await served.begin();
    const states = eventsOf(await served.api.fetch(`/executions/${id}/follow`));
    const batches = eventsOf(await served.api.fetch(`/logs/${id}/follow`));

    let batch = (await batches.next()).value;
    while (batch.lines.length === 0) batch = (await batches.next()).value;
    expect(batch).toMatchObject({ lines: [{ message: "before", taskId: "first" }], ended: false });
    expect((await states.next()).value.state.current).toBe("RUNNING");
    calls[0]?.release();

    let last: any;
    for await (const each of states) last = each;
    expect(last.state.current).toBe("SUCCESS");
    for (const source of [batches, eventsOf(await served.api.fetch(`/logs/${id}/follow?after=${batch.next}`))]) {
      const rest = [];
      for await (const each of source) rest.push(each);
      expect(rest).toMatchObject([{ lines: [{ message: "after" }] }, { ended: true }]);
    }
  });

  it("kills a running execution once, and says who did", async () => {
    const { plugin, calls } = probe();
    await using served = await startServed({ store, plugins: [plugin] });
    await served.deploy({ tasks: [probing("held", { hold: true })] });
    const id = await served.begin();
    await expect.poll(() => calls.length).toBe(1);

    expect((await served.api.ask(`DELETE /executions/${id}/kill`)).status).toBe(202);

    expect(await served.finished(id)).toMatchObject({ state: "KILLED", messages: ["Killed by service token."] });
    expect((await served.api.ask(`DELETE /executions/${id}/kill`)).status).toBe(409);
  });

  it("kills a queue in bulk without starting any of it, and leaves other flows alone", async () => {
    const { plugin, calls } = probe();
    await using served = await startServed({ store, plugins: [plugin] });
    const tasks = [probing("held", { hold: true })];
    await served.deploy({ concurrency: { limit: 1 }, tasks }, { id: "other", tasks });
    await Promise.all([served.begin(undefined, "test/other"), ...Array.from({ length: 250 }, () => served.begin())]);
    await expect.poll(() => calls.length).toBe(2);
    const kill = (json: object) => served.api.ask("POST /executions/kill/by-query", { json });

    for (const json of [{}, { flow: "flow" }, { q: " ", state: [], labels: [] }, { namespace: "" }])
      expect((await kill(json)).status).toBe(422);
    expect((await kill({ flowId: "flow", dryRun: true })).body).toEqual({ matched: 250, count: 0, refused: [] });
    expect((await kill({ flowId: "flow" })).body).toEqual({ matched: 250, count: 250, refused: [] });

    await expect.poll(async () => new Set(await served.states("test/flow"))).toEqual(new Set(["KILLED"]));
    expect([calls.length, await served.states("test/other")]).toEqual([2, ["RUNNING"]]);
  });

  it("replays a failed event on the mended flow, and goes on suppressing its duplicates", async () => {
    await using served = await startServed({ store });
    await served.deploy({ triggers: [webhook()], tasks: [failing()] });
    const delivery = { json: { file: "in/a.csv" }, headers: { "Idempotency-Key": "a" } };
    const first = await served.api.ok(`POST ${HOOK}`, delivery);
    await served.finished(first.id);
    await served.deploy({ triggers: [webhook()], tasks: [logging("{{ trigger.body.file }}")] });

    for (const path of [`events/${first.eventId}`, `executions/${first.id}`]) {
      const replay = await served.api.ok(`POST /${path}/replay`);
      expect(replay).toMatchObject({
        originalId: first.id,
        flowRevision: 2,
        startedBy: "service token",
        trigger: { variables: { body: delivery.json } },
      });
      expect(await served.finished(replay.id)).toMatchObject({ state: "SUCCESS", messages: ["in/a.csv"] });
    }
    expect(await served.api.ok(`POST ${HOOK}`, delivery)).toMatchObject({ id: first.id, outcome: "DUPLICATE" });
    expect(await served.executions()).toHaveLength(3);
  });
});

describe("a manual run", () => {
  it.each([
    ["its own part", () => formOf(["count", "4"], ["data", new File(["a,b"], "../../my orders (1).csv")])],
    ["Kestra's part called files", () => formOf(["count", "4"], ["files", new File(["a,b"], "data")])],
    [
      "a form whose other values are files too",
      () => formOf(["count", new File(["4"], "n")], ["data", new File(["a,b"], "é".repeat(300))]),
    ],
  ])("takes an upload from %s, which a replay and a later run can read too", async (_name, form) => {
    await using served = await startServed();
    await served.deploy(withFile);

    const { id, inputs } = await served.api.ok(RUN, { body: form() });
    const replay = await served.api.ok(`POST /executions/${id}/replay`);
    const later = await served.api.ok(RUN, { json: inputs });

    for (const each of [id, replay.id, later.id]) expect((await served.finished(each)).messages).toEqual(["5 a,b"]);
  });

  it("gives a file only as an attachment that cannot run, and only through an execution that has it", async () => {
    await using served = await startServed();
    await served.deploy(withFile, { id: "other" });
    const { id, inputs } = await served.api.ok(RUN, {
      body: formOf(["data", new File(["<script>1</script>"], "a<b>é.html")]),
    });
    const download = (owner: string, uri: string) =>
      served.api.ask(`GET /executions/${owner}/file?path=${encodeURIComponent(uri)}`);

    const { text, headers } = await download(id, inputs.data);

    expect(text).toBe("<script>1</script>");
    expect(Object.fromEntries(headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": `attachment; filename="a_b__.html"; filename*=UTF-8''a%3Cb%3E%C3%A9.html`,
      "content-security-policy": expect.stringMatching(/^sandbox;/),
      "x-content-type-options": "nosniff",
    });
    expect((await download(await served.begin(undefined, "test/other"), inputs.data)).status).toBe(422);
    expect((await download(id, `${inputs.data}/../../../../../../tripline.db`)).status).toBe(422);
    expect((await download(id, `${inputs.data}x`)).status).toBe(404);
  });

  it.each([
    ["JSON that curl calls a form", '{"name": "Ada"}', "application/x-www-form-urlencoded"],
    ["JSON with a byte order mark", '\uFEFF{"name": "Ada"}\r\n', "application/json"],
    ["a URL-encoded form", "name=Ada", "application/x-www-form-urlencoded"],
  ])("reads %s", async (_name, body, type) => {
    await using served = await startServed();
    await served.deploy({ inputs: [{ id: "name", type: "STRING" }] });

    expect((await served.api.ok(RUN, { body, headers: { "content-type": type } })).inputs).toEqual({ name: "Ada" });
  });

  it("names the cause of each refusal, and starts nothing", async () => {
    await using served = await startServed();
    await served.deploy({ inputs: [{ id: "count", type: "INT", defaults: 1 }] }, { id: "off", disabled: true });
    const refusal = async (request: string, body?: string) => {
      const reply = await served.api.ask(request, { body });
      return `${reply.status} ${reply.body.message}`;
    };

    expect(await refusal(RUN, '{"count": "many"}')).toMatch(/^422 Input "count".*whole number/);
    expect(await refusal(RUN, '{"cont": 2}')).toMatch(/^422 .*Did you mean "count"/);
    expect(await refusal(RUN, '{"count": ')).toMatch(/^422 The body is not a JSON object/);
    expect(await refusal(`${RUN}?scheduleDate=03/04/2030`)).toMatch(/^422 scheduleDate: /);
    expect(await refusal(`${RUN}?revision=9`)).toMatch(/^404 /);
    expect(await refusal("POST /executions/test/flaw")).toMatch(/^404 .*Did you mean "test\/flow"/);
    expect(await refusal("POST /executions/test/off")).toMatch(/^409 .*disabled/);
    expect(await served.executions()).toEqual([]);
  });

  it("can name an earlier revision and a later time", async () => {
    const clock = manualClock();
    await using served = await startServed({ clock });
    await served.deploy({ tasks: [logging("old")] });
    await served.deploy({ tasks: [logging("new")] });

    const { id } = await served.api.ok(`${RUN}?revision=1&scheduleDate=2030-01-01T11:00:00+01:00`);
    await served.idle();
    expect(await served.states()).toEqual(["CREATED"]);
    clock.set("2030-01-01T10:00:00Z");

    expect((await served.finished(id)).messages).toEqual(["old"]);
  });

  it("reaches a flow that is named like an action", async () => {
    await using served = await startServed();
    await served.deploy({ id: "restart" });

    expect((await served.api.ok("POST /executions/test/restart")).flowId).toBe("restart");
  });
});

describe("a log", () => {
  it("is narrowed by level, task and text", async () => {
    await using served = await startServed();
    await served.deploy({ tasks: [logging(["one", "Two"], "calm"), logging("three", "loud", { level: "WARN" })] });
    const { id } = await served.run();
    const messages = async (query: string) =>
      (await served.api.ok(`GET /logs/${id}?${query}`)).map(({ message }: any) => message);

    expect(await Promise.all(["", "minLevel=warn", "taskId=calm", "q=tWo"].map(messages))).toEqual([
      ["one", "Two", "three"],
      ["three"],
      ["one", "Two"],
      ["Two"],
    ]);
  });
});
