import { describe, expect, it } from "vitest";
import { lacks } from "../support/servers/lacks.ts";
import { prepareCluster } from "./support.ts";

async function busyCluster(flags: string[] = []) {
  const cluster = await prepareCluster();
  const [first] = await cluster.startNodes({ flags });
  const load = await cluster.startLoad();
  const held = await cluster.holdOn(first);
  const takenOver = async () => {
    await expect.poll(held.attempts).toHaveLength(2);
    const [, second] = held.attempts();
    expect(second.taskRun).toBe(held.first.taskRun);
    expect(second.node).not.toBe(held.first.node);
  };
  const heldState = async () => {
    const [{ state }] = await cluster.query(`SELECT state FROM executions WHERE id = '${held.first.execution}'`);
    return state;
  };
  return { cluster, load, held, victim: held.holder, takenOver, heldState };
}

describe.skipIf(await lacks("postgres"))("a node that dies", () => {
  it("has its work taken over though the database's clock is then set back an hour", async () => {
    const cluster = await prepareCluster();
    const { holder, attempts } = await cluster.holdOn(await cluster.startNode("a"));
    await holder.stop("SIGKILL");

    await cluster.query('UPDATE nodes SET "expiresAt" = "expiresAt" + 3600000');
    await cluster.startNode("b");

    await expect.poll(attempts).toMatchObject([{ node: "a" }, { node: "b" }]);
  });
});

describe.skipIf(await lacks("postgres"))("three nodes under load lose, double and overrun nothing when one", () => {
  it("is killed", async () => {
    const { load, victim, takenOver, heldState } = await busyCluster();

    await victim.stop("SIGKILL");

    await takenOver();
    await expect.poll(heldState).toBe("SUCCESS");
    await load.verify();
  });

  it("is frozen past its lease: once woken it stops its tasks, changes nothing, and works again", async () => {
    const { cluster, load, held, victim, takenOver, heldState } = await busyCluster();

    victim.child.kill("SIGSTOP");
    await takenOver();
    await expect.poll(heldState).toBe("SUCCESS");
    const stored = () => cluster.query(`SELECT * FROM executions WHERE id = '${held.first.execution}'`);
    const beforeWaking = await stored();
    const reported = cluster.reports.of("relay").length;
    victim.child.kill("SIGCONT");

    await expect.poll(() => held.first.abandoned).toBe(true);
    await expect.poll(() => cluster.query("SELECT id FROM nodes WHERE workers > 0")).toHaveLength(3);
    await expect
      .poll(() =>
        cluster.reports
          .of("relay")
          .slice(reported + 20)
          .map(({ node }) => node),
      )
      .toContain(victim.name);
    await load.verify();
    expect(await stored()).toEqual(beforeWaking);
  });

  it("is cut off from the database: it stops its tasks without being told, and comes back by itself", async () => {
    const { cluster, load, held, victim, takenOver } = await busyCluster();
    const readiness = async () => (await victim.api.fetch("//readyz")).status;

    victim.proxy.stall();
    await expect.poll(() => held.first.abandoned).toBe(true);
    await takenOver();
    expect(await readiness()).toBe(503);
    victim.proxy.heal();

    await expect.poll(readiness).toBe(200);
    await expect.poll(() => cluster.query("SELECT id FROM nodes WHERE workers > 0")).toHaveLength(3);
    await load.verify();
  });

  it("is stopped: it leaves no lease to wait out, and its running task may finish", async () => {
    const { cluster, load, held, victim, heldState } = await busyCluster(["--drain-timeout", "2m"]);

    const stopped = victim.stop();
    await expect.poll(() => cluster.query("SELECT id FROM nodes WHERE workers > 0")).toHaveLength(2);
    await load.goOn();
    held.first.answer();

    expect((await stopped).code).toBe(0);
    expect([await heldState(), held.attempts().length]).toEqual(["SUCCESS", 1]);
    expect(await cluster.query("SELECT id FROM nodes")).toHaveLength(2);
    await cluster.startNode("d");
    await load.verify();
  });

  it("is stopped with a task that outlasts --drain-timeout", async () => {
    const { load, held, victim, takenOver } = await busyCluster(["--drain-timeout", "200ms"]);

    expect((await victim.stop()).code).toBe(0);

    await takenOver();
    expect(held.first.abandoned).toBe(true);
    await load.verify();
  });
});
