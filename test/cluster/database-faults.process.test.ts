import { describe, expect, it } from "vitest";
import { lacks } from "../support/servers/lacks.ts";
import { startPgBouncer } from "../support/servers/pgbouncer.ts";
import { startPostgres } from "../support/servers/postgres.ts";
import { postgres } from "../support/stores.ts";
import { hookPath } from "../support/traffic.ts";
import { prepareCluster } from "./support.ts";

const COMMIT = "COMMIT\0";

function clockOffBy(milliseconds: number) {
  const patch = `const { now } = Date; Date.now = () => now() + ${milliseconds};`;
  return { env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(patch)}` } };
}

describe.skipIf(await lacks("postgres"))("three nodes under load lose, double and overrun nothing when", () => {
  it("connections drop around COMMIT, and no node loses its lease over it", async () => {
    const cluster = await prepareCluster();
    const nodes = await cluster.startNodes();
    const load = await cluster.startLoad();
    const leases = () => cluster.query("SELECT id FROM nodes ORDER BY id");
    const before = await leases();

    for (let round = 0; round < 10; round++) {
      await Promise.all(nodes.map(({ proxy }) => proxy.dropAfter(COMMIT)));
      await Promise.all(nodes.map(({ proxy }) => proxy.dropBefore(COMMIT)));
    }

    await load.verify();
    expect(await leases()).toEqual(before);
    const relayed = cluster.reports.of("relay");
    expect(new Set(relayed.map(({ what }) => what)).size).toBe(relayed.length);
  });

  it("their clocks are hours apart", async () => {
    const cluster = await prepareCluster();
    const hours = (count: number) => clockOffBy(count * 3_600_000);
    await Promise.all([cluster.startNode("a"), cluster.startNode("b", hours(2)), cluster.startNode("c", hours(-3))]);

    await (await cluster.startLoad()).verify();

    const [{ span }] = await cluster.query('SELECT max("endedAt") - min("createdAt") AS span FROM executions');
    expect(Number(span)).toBeLessThan(600_000);
  });

  it("PostgreSQL crashes, and stays down for longer than their leases", async () => {
    await using server = await startPostgres();
    const cluster = await prepareCluster(server.url);
    const nodes = await cluster.startNodes();
    const load = await cluster.startLoad();
    const held = await cluster.holdOn(nodes[0]);
    const answers = (path: string) => Promise.all(nodes.map(async ({ api }) => (await api.fetch(path)).status));

    await server.stop();
    await expect.poll(() => held.first.abandoned).toBe(true);
    expect(await answers("//healthz")).toEqual([200, 200, 200]);
    expect(await answers("//readyz")).toEqual([503, 503, 503]);
    const refusal = await nodes[0].api.ask(`POST ${hookPath("held")}`);
    expect([refusal.status, refusal.headers.has("retry-after")]).toEqual([503, true]);
    await server.start();

    await expect.poll(() => answers("//readyz")).toEqual([200, 200, 200]);
    await expect.poll(held.attempts).toHaveLength(2);
    await load.verify();
  });
});

describe.skipIf(await lacks("postgres", "pgbouncer"))("three nodes under load behind PgBouncer", () => {
  it("lose, double and overrun nothing when it is killed and started again", async () => {
    await using pooler = await startPgBouncer({ url: (await postgres.create()).database });
    const cluster = await prepareCluster(pooler.url);
    await cluster.startNodes();
    const load = await cluster.startLoad();

    await pooler.stop();
    await pooler.start();

    await load.verify();
  });
});
