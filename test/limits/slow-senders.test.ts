import { describe, expect, it } from "vitest";
import { HOOK, webhook } from "../operations/support.ts";
import { startServed } from "../support/http.ts";
import { rawConnection, rawRequest } from "../support/raw-request.ts";

const MiB = 1024 * 1024;
const times = <T>(count: number, make: () => Promise<T>) => Promise.all(Array.from({ length: count }, make));

async function startWith(settings: object, flow: object = {}) {
  const served = await startServed({ settings });
  await served.deploy({ triggers: [webhook()], ...flow });
  const push = (body: string) => served.api.ask(`POST ${HOOK}`, { body, token: null });
  return Object.assign(served, { pushOverHttp: push });
}

describe("senders that stop one byte short, and so fill the room for bodies", () => {
  const size = 8 * MiB;

  async function startStalled() {
    const served = await startWith({ maxBodySize: size });
    const stalled = await times(9, async () => {
      const request = await rawRequest(served.api, HOOK, `content-length: ${size}`);
      await request.send(Buffer.alloc(size - 1, "x"));
      return request;
    });
    const answers = () => stalled.map(({ received }) => received()).join();
    await expect.poll(answers).toMatch(/HTTP\/1.1 503.*retry-after: 1/s);
    return Object.assign(served, { stalled });
  }

  it("make way for a smaller body at once", async () => {
    await using served = await startStalled();

    expect((await served.pushOverHttp("x".repeat(MiB))).status).toBe(200);
  });

  it("make way for one as large after a moment", async () => {
    await using served = await startStalled();

    await expect.poll(async () => (await served.pushOverHttp("x".repeat(size))).status, { interval: 500 }).toBe(200);
    expect(await served.events()).toHaveLength(1);
  });

  it("give the room back when they are cut short", async () => {
    await using served = await startStalled();
    for (const { socket } of served.stalled) socket.destroy();
    await served.pushOverHttp("{}");

    const answers = await times(4, () => served.pushOverHttp("x".repeat(size)));

    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(served.complaints).toEqual([]);
  });
});

describe("at --max-connections", () => {
  it("senders that dribble their headers or bodies make way for one that does not", async () => {
    await using served = await startWith({ maxConnections: 10 });
    const dribblers = [
      ...(await times(15, () => rawRequest(served.api, HOOK, "content-length: 100"))),
      ...(await times(15, async () => {
        const connection = await rawConnection(served.api);
        await connection.send("POST /api");
        return connection;
      })),
    ];

    expect((await served.pushOverHttp("{}")).status).toBe(200);
    await expect.poll(() => dribblers.filter(({ socket }) => !socket.closed).length).toBe(9);
  });

  it("a sender that waits for its answer is never cut off, and a newcomer is told to come back", async () => {
    const tasks = [{ id: "hold", type: "core.flow.Pause" }];
    await using served = await startWith({ maxConnections: 2 }, { triggers: [webhook({ wait: true })], tasks });
    const waiting = await times(2, () => rawRequest(served.api, HOOK, "content-length: 0"));
    await expect.poll(() => served.states()).toEqual(["PAUSED", "PAUSED"]);

    const refused = await served.pushOverHttp("{}");

    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    expect((await served.api.ask("GET //healthz")).status).toBe(200);
    for (const { id } of await served.executions()) await served.kill(id);
    for (const { received } of waiting) await expect.poll(received).toContain("KILLED");
  });
});
