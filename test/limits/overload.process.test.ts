import type { ServerResponse } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { startHttpServer } from "../support/http-server.ts";
import { rawRequest } from "../support/raw-request.ts";
import { hookPath, MiB, serveCapped } from "./support.ts";

const times = <T>(count: number, make: () => Promise<T>) => Promise.all(Array.from({ length: count }, make));

/** A server that answers nothing until it is opened, and a task that calls it. */
async function startBottleneck() {
  let waiting: ServerResponse[] | undefined = [];
  const { url: uri } = await startHttpServer((response) => (waiting ? waiting.push(response) : response.end()));
  return {
    tasks: [{ id: "call", type: "core.http.Request", uri }],
    open() {
      for (const response of waiting ?? []) response.end();
      waiting = undefined;
    },
  };
}

function expectTakenOrPutOff(answers: { status: number; headers: Headers }[]): number {
  const refused = answers.filter(({ status }) => status !== 200);
  const ways = new Set(refused.map(({ status, headers }) => `${status}, again in ${headers.get("retry-after")}`));
  expect([...ways]).toEqual(["503, again in 1"]);
  return answers.length - refused.length;
}

describe("a service with a small heap that gets more than it can finish", () => {
  it("queues on disk past --workers, while other flows and schedules go on", async () => {
    const { tasks, open } = await startBottleneck();
    const everySecond = { id: "tick", type: "core.trigger.Schedule", cron: "* * * * * *", withSeconds: true };
    const service = await serveCapped({ slow: { tasks }, other: {}, clock: { triggers: [everySecond] } });

    for (let sent = 0; sent < 1000; sent += 50) await times(50, () => service.push("slow"));

    expect(await service.count("slow", "RUNNING")).toBeLessThanOrEqual(500);
    expect((await service.run("other")).state).toBe("SUCCESS");
    await service.untilCount("clock", "SUCCESS", (await service.count("clock", "SUCCESS")) + 1);
    expect((await service.api.ask("GET //readyz")).status).toBe(200);
    open();
    await service.untilCount("slow", "SUCCESS", 1000);
  });

  it("leaves large events on disk, more than its heap of them, and still runs small ones", async () => {
    const { tasks, open } = await startBottleneck();
    const service = await serveCapped({ slow: { tasks }, other: {} });

    for (let sent = 0; sent < 80; sent++) expect((await service.push("slow", "x".repeat(4 * MiB))).status).toBe(200);

    expect((await service.run("other")).state).toBe("SUCCESS");
    open();
    await service.untilCount("slow", "SUCCESS", 80);
  });

  it.each([
    ["large bodies", Buffer.alloc(20 * MiB, "x"), {}],
    ["compressed bodies", gzipSync(Buffer.alloc(20 * MiB, "x")), { "content-encoding": "gzip" }],
  ])("puts off some of many %s that come at once, and runs the rest", async (_name, body, headers) => {
    const service = await serveCapped({ flow: {} });

    const taken = expectTakenOrPutOff(await times(24, () => service.push("flow", body, headers)));

    expect(taken).toBeGreaterThan(0);
    await service.untilCount("flow", "SUCCESS", taken);
    expect((await service.api.ok("GET /events?size=1")).total).toBe(taken);
  });

  it("takes a body that comes a byte at a time", async () => {
    const service = await serveCapped({ flow: {} });
    const { send, received } = await rawRequest(service.api, hookPath("flow"), "transfer-encoding: chunked");

    await send(`${"1\r\nx\r\n".repeat(2_000_000)}0\r\n\r\n`);

    await service.untilCount("flow", "SUCCESS", 1);
    expect(received()).toMatch(/^HTTP\/1.1 200/);
  });
});
