// Each limit at its default, just under it and far over it, on a service with a small heap.
import { statfs, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { rawRequest } from "../support/raw-request.ts";
import { hook, hookPath, MiB, returning, serveCapped } from "./support.ts";

const shell = (command: string) => [{ id: "script", type: "scripts.shell.Commands", commands: [command] }];

/** A JSON list of this item, as long as fits in the size. */
const listOf = (item: string, size: number) => `[${`${item},`.repeat((size - 2) / (item.length + 1) - 1)}${item}]`;

describe("a request body of 25 MiB", () => {
  it("runs, and a longer one is refused by its length, as it streams or as it inflates", async () => {
    const service = await serveCapped({ flow: { tasks: returning("{{ trigger.rawBody | length }}") } });
    const declared = await rawRequest(service.api, hookPath("flow"), `content-length: ${2 ** 40}`);
    const streamed = await rawRequest(service.api, hookPath("flow"), "transfer-encoding: chunked");
    const chunk = Buffer.from(`100000\r\n${"x".repeat(MiB)}\r\n`);
    const gigabyte = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MiB))));

    for (let sent = 0; sent < 400; sent++) await streamed.send(chunk);

    for (const { received } of [declared, streamed]) {
      await expect.poll(received).toMatch(/^HTTP\/1.1 413.*--max-body-size/s);
    }
    expect((await service.push("flow", gigabyte, { "content-encoding": "gzip" })).status).toBe(413);
    expect((await service.push("flow", "x".repeat(25 * MiB))).status).toBe(200);
    await service.untilCount("flow", "SUCCESS", 1);
    expect((await service.api.ok("GET /events?size=1")).total).toBe(1);
  });

  it("runs when it is many records, and is refused when it would parse to more than the memory holds", async () => {
    const service = await serveCapped({ flow: { tasks: returning("{{ trigger.body | length }}") } });
    const record = '{"id":123456,"name":"Zoë","price":5.0,"tags":["a","b"],"note":"A few more words"}';
    const asForm = { "content-type": "application/x-www-form-urlencoded" };

    for (const item of ["{}", "1.0"]) {
      expect((await service.push("flow", listOf(item, 25 * MiB))).body.code).toBe("json.too-many-values");
    }
    expect((await service.push("flow", "a&".repeat(12 * MiB), asForm)).body.code).toBe("webhook.too-many-fields");
    expect((await service.push("flow", listOf(record, 24 * MiB))).status).toBe(200);
    await service.untilCount("flow", "SUCCESS", 1);
  });
});

it("JSON may nest 200 deep, and ten million levels are refused", async () => {
  const service = await serveCapped({ flow: { tasks: returning("{{ trigger.body | toJson }}") } });
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

  for (const depth of [201, 10_000_000]) {
    const { status, text } = await service.push("flow", nested(depth));
    expect([status, text]).toEqual([422, expect.stringContaining("--max-json-depth")]);
  }
  expect((await service.run("flow", JSON.parse(nested(200)))).state).toBe("SUCCESS");
});

it("a flow may have 1 MiB, and a far larger one is refused as a file and through the API", async () => {
  const tasks = Array.from({ length: 15_500 }, (_, index) => ({ ...returning("a result")[0], id: `task${index}` }));
  const service = await serveCapped({ flow: { tasks } });
  const { source } = await service.api.ok("GET /flows/test/flow");
  const file = join(service.cwd, "flows", "huge.yaml");

  await writeFile(file, "");
  await truncate(file, 4096 * MiB);
  const posted = await service.api.ask("POST /flows", { body: source.repeat(20) });

  expect(source.length / MiB).toBeGreaterThan(0.95);
  expect((await service.run("flow")).state).toBe("SUCCESS");
  expect([posted.status, posted.text]).toEqual([422, expect.stringContaining("--max-flow-size")]);
  await expect.poll(async () => (await service.api.ask("GET /flows/problems")).text).toContain("--max-flow-size");
});

describe("a value may have 25 MiB", () => {
  const overLimit = {
    state: "FAILED",
    messages: expect.arrayContaining([expect.stringContaining("--max-value-size")]),
  };

  it("when it is rendered", async () => {
    const format = "{% for each in range(1, trigger.body.times) %}{{ trigger.body.text }}{% endfor %}";
    const service = await serveCapped({ flow: { tasks: returning(format) } });
    const text = "x".repeat(MiB - 100);

    expect((await service.run("flow", { text, times: 25 })).state).toBe("SUCCESS");
    expect(await service.run("flow", { text, times: 10_000 })).toEqual(overLimit);
  });

  it("when a script gives it as an output", async () => {
    const text = "head -c {{ trigger.body.size }} /dev/zero | tr '\\0' x";
    const tasks = shell(`printf '::{"outputs":{"text":"'; ${text}; echo '"}}::'`);
    const service = await serveCapped({ flow: { tasks } });

    expect((await service.run("flow", { size: 25 * MiB - 1000 })).state).toBe("SUCCESS");
    expect(await service.run("flow", { size: 400 * MiB })).toEqual(overLimit);
  });
});

it("subflows may nest 50 deep, and a chain without end stops there", async () => {
  const calling = (flowId: string) => ({
    inputs: [{ id: "left", type: "INT", defaults: 0 }],
    triggers: hook({ inputs: { left: "{{ trigger.body.depth }}" } }),
    tasks: [
      {
        id: "call",
        type: "core.flow.Subflow",
        runIf: "{{ inputs.left > 0 }}",
        namespace: "test",
        flowId,
        inputs: { left: "{{ inputs.left - 1 }}" },
      },
    ],
  });
  const service = await serveCapped({ ping: calling("pong"), pong: calling("ping") });

  expect((await service.run("ping", { depth: 50 })).state).toBe("SUCCESS");
  expect((await service.run("ping", { depth: 1_000_000 })).state).toBe("FAILED");

  const { results, total } = await service.api.ok("GET /executions?brief=true&state=FAILED&size=1");
  expect(total).toBe(51);
  expect((await service.api.ask(`GET /logs/${results[0].id}`)).text).toContain("--max-subflow-depth");
});

it("a task's log may have 10 MiB, and a far longer one stops there with a line that says so", async () => {
  const tasks = shell("yes {{ trigger.body.line }} | head -n {{ trigger.body.lines }}");
  const service = await serveCapped({ flow: { tasks } });
  const line = "x".repeat(1023);

  const under = await service.run("flow", { line, lines: 10 * 1024 });
  const over = await service.run("flow", { line, lines: 400 * 1024 });

  expect([under.messages.length, under.messages.at(-1)]).toEqual([10 * 1024, line]);
  expect([over.state, over.messages.length]).toEqual(["SUCCESS", 10 * 1024 + 1]);
  expect(over.messages.at(-1)).toContain("--max-log-size");
});

it("events are taken just above the disk's reserve, and put off below it", async () => {
  const { bavail, bsize } = await statfs(tmpdir());
  const withReserve = (share: number) => serveCapped({ flow: {} }, ["--disk-reserve", `${bavail * bsize * share}`]);
  const [above, below] = await Promise.all([withReserve(0.5), withReserve(2)]);

  const refused = await below.push("flow");

  expect((await above.run("flow")).state).toBe("SUCCESS");
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
  expect(refused.text).toContain("--disk-reserve");
  expect((await below.api.ok("GET /events")).total).toBe(0);
});
