import { describe, expect, it } from "vitest";
import { HOOK, logging, returning, webhook } from "../operations/support.ts";
import { startServed, type TestApi } from "../support/http.ts";
import { rawRequest } from "../support/raw-request.ts";
import { stores } from "../support/service.ts";

const push = (api: TestApi, body: BodyInit, headers = {}) => api.ask(`POST ${HOOK}`, { body, headers, token: null });

describe.each(stores)("a webhook on $name", (store) => {
  it("keeps long integers exact, also as a dedupe key", async () => {
    await using served = await startServed({ store });
    await served.deploy({
      triggers: [webhook({ dedupe: { key: "{{ trigger.body.order }}" } })],
      tasks: [logging("{{ trigger.body.order }}")],
    });

    for (const order of ["9007199254740993", "9007199254740992"]) {
      const { body } = await push(served.api, `{"order":${order}}`);
      expect((await served.finished(body.id)).messages).toEqual([order]);
      expect((await served.api.ask(`GET /executions/${body.id}`)).text).toContain(`"body":{"order":${order}}`);
    }
  });

  it("runs two equal requests twice, and ten that share an idempotency key once", async () => {
    await using served = await startServed({ store });
    await served.deploy({ triggers: [webhook()] });

    await Promise.all([push(served.api, "{}"), push(served.api, "{}")]);
    const replies = await Promise.all(
      Array.from({ length: 10 }, () => push(served.api, "{}", { "Idempotency-Key": "one" })),
    );

    expect(new Set(replies.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect(await served.executions()).toHaveLength(3);
  });
});

describe("the webhook route", () => {
  it("takes GET, POST and PUT under both bases, with an encoded key and a query", async () => {
    await using served = await startServed();
    await served.deploy({
      triggers: [webhook({ key: "a key/é" })],
      tasks: [logging("{{ trigger.parameters.tag | join('+') }}")],
    });
    const path = `/executions/webhook/test/flow/${encodeURIComponent("a key/é")}?tag=a&tag=b%20c&__proto__=x`;

    for (const request of [`GET ${path}`, `POST /main${path}`, `PUT ${path}`]) {
      const { id } = await served.api.ok(request, { token: null });
      expect((await served.finished(id)).messages).toEqual(["a+b c"]);
    }
    expect((await served.api.ask(`DELETE ${path}`, { token: null })).status).toBe(405);
  });

  it("answers a wrong key, a badly encoded one and an unknown flow alike", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook()] });

    const paths = ["test/flow/wrong", "test/flow/%zz%", "test/other/long-random-key"];
    const replies = await Promise.all(
      paths.map((path) => served.api.ask(`POST /executions/webhook/${path}`, { token: null })),
    );

    expect(new Set(replies.map(({ status, body }) => `${status} ${body.message}`))).toEqual(
      new Set([expect.stringMatching(/^404 No trigger/)]),
    );
  });

  it("refuses the right key of a disabled trigger", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook({ disabled: true })] });

    expect((await push(served.api, "{}")).status).toBe(409);
    expect(await served.executions()).toEqual([]);
  });

  it.each(["{{ some.name }}", "a lone {{", "{% if %}"])("passes %s through as text", async (text) => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook()], tasks: [logging("{{ trigger.body.text }}")] });

    const { body } = await push(served.api, JSON.stringify({ text }));

    expect(await served.finished(body.id)).toMatchObject({ state: "SUCCESS", messages: [text] });
  });

  it("neither echoes nor stores the sender's credentials", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook({ wait: true })], tasks: [logging("{{ trigger.headers }}")] });

    const reply = await push(served.api, "{}", { Authorization: "Bearer sender-credential", "X-Trace": "visible" });

    expect(reply.text).not.toMatch(/sender-credential|visible/);
    const stored = JSON.stringify([await served.events(), await served.execution(reply.body.id)]);
    expect(stored).toContain("visible");
    expect(stored).not.toContain("sender-credential");
  });

  it("sandboxes an answer that a flow makes into a page", async () => {
    await using served = await startServed();
    const keys = {
      responseContentType: "text/plain",
      responseBody: "{{ trigger.body }}",
      responseHeaders: { "Content-Type": "text/html" },
    };
    await served.deploy({ triggers: [webhook(keys)] });

    const { headers, text } = await push(served.api, "<script>1</script>");

    expect([text, headers.get("content-type")]).toEqual(["<script>1</script>", "text/html"]);
    expect(headers.get("content-security-policy")).toMatch(/^sandbox;/);
  });

  it("answers 503 with Retry-After once the store has closed", async () => {
    await using served = await startServed();
    await served.deploy({ triggers: [webhook()] });
    await served.stop();

    const { status, headers, body } = await push(served.api, "{}");

    expect([status, headers.get("retry-after")]).toEqual([503, "1"]);
    expect(body.message).toContain("stopping");
    expect((await served.api.ask("GET //readyz")).status).toBe(503);
    expect((await served.api.ask("GET //readyz/")).status).toBe(503);
    expect((await served.api.ask("GET //healthz")).status).toBe(200);
  });
});

describe("a request's body", () => {
  const startWithLimit = async (settings: object) => {
    const served = await startServed({ settings });
    await served.deploy({ triggers: [webhook()], tasks: [returning("ok")] });
    return served;
  };

  it("is taken at the limit, and refused by its length before any of it is sent", async () => {
    await using served = await startWithLimit({ maxBodySize: 1000 });

    expect((await push(served.api, "x".repeat(1000))).status).toBe(200);
    const { received } = await rawRequest(served.api, HOOK, "content-length: 1001\r\nexpect: 100-continue");

    await expect.poll(received).toMatch(/^HTTP\/1.1 413.*--max-body-size/s);
  });

  it("is asked for when the sender waits to be", async () => {
    await using served = await startWithLimit({});
    const { socket, received } = await rawRequest(served.api, HOOK, "content-length: 2\r\nexpect: 100-continue");

    await expect.poll(received).toContain("100 Continue");
    socket.write("{}");

    await expect.poll(received).toContain("200 OK");
  });

  it("is dropped when the sender is too slow", async () => {
    await using served = await startWithLimit({ requestTimeout: 200 });
    const { socket, received } = await rawRequest(served.api, HOOK, "content-length: 100");

    socket.write("{");

    await expect.poll(received).toMatch(/^HTTP\/1.1 408/);
    expect(await served.events()).toEqual([]);
  });
});
