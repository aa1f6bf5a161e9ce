import { describe, expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { TEST_TOKEN } from "../support/http.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { postgres } from "../support/stores.ts";
import { HOOK, hookPath, report, writeFlows } from "../support/traffic.ts";
import { prepareCluster } from "./support.ts";

const saying = (id: string, format: string) => ({ id, tasks: [{ id: "say", type: "core.debug.Return", format }] });

describe.skipIf(await lacks("postgres"))("a node", () => {
  it.each([
    ["without shared storage", { TRIPLINE_STORAGE: undefined }, /--storage is not/],
    ["without a set token", { TRIPLINE_TOKEN: undefined }, /TRIPLINE_TOKEN/],
  ])("refuses to start %s", async (_case, missing, cause) => {
    const { database, storage } = await postgres.create();
    const env = { TRIPLINE_DATABASE: database, TRIPLINE_STORAGE: storage, TRIPLINE_TOKEN: TEST_TOKEN, ...missing };

    const { code, stderr } = await runCli(["serve", "--port", "0"], { env });

    expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
  });

  it("refuses to start on a wrong password, and does not print it", async () => {
    const { database, storage } = await postgres.create();
    const url = Object.assign(new URL(database), { password: "not-the-one" }).href;

    const { code, stdout, stderr } = await runCli(["serve", "--port", "0", "--database", url, "--storage", storage], {
      env: { TRIPLINE_TOKEN: TEST_TOKEN },
    });

    expect([code, stderr]).toEqual([3, expect.stringContaining("password authentication failed")]);
    expect(stdout + stderr).not.toMatch(/not-the-one|\n\s+at /);
  });

  it("refuses to join nodes that keep their files elsewhere", async () => {
    const cluster = await prepareCluster();
    await cluster.startNode("a");

    await expect(cluster.startNode("b", { flags: ["--storage", scratchFolder()] })).rejects.toThrow(/same --storage/);
  });

  it("follows the log of, and kills, an execution that runs on another", async () => {
    const cluster = await prepareCluster();
    const hello = { id: "hello", type: "core.log.Log", message: "Hello from {{ envs.node }}" };
    const flows = [{ id: "held", triggers: [HOOK], tasks: [hello, report(cluster.reports.url)] }];
    const nodes = await Promise.all([cluster.startNode("a", { flows }), cluster.startNode("b", { flows })]);
    const { first, holder } = await cluster.holdOn(nodes[0]);
    const [{ api }] = nodes.filter((node) => node !== holder);

    const following = await api.fetch(`/logs/${first.execution}/follow`);
    await api.ok(`DELETE /executions/${first.execution}/kill`);

    expect(await following.text()).toContain(`Hello from ${holder.name}`);
    expect(first.abandoned).toBe(true);
    expect((await api.ok(`GET /executions/${first.execution}`)).state.current).toBe("KILLED");
  });

  it("answers a webhook that waits with the result from another", async () => {
    const cluster = await prepareCluster();
    const flows = [
      { id: "held", triggers: [HOOK], tasks: [report(cluster.reports.url)] },
      {
        ...saying("ask", "{{ envs.node }}"),
        triggers: [{ ...HOOK, wait: true, returnOutputs: true }],
        outputs: [{ id: "ranOn", type: "STRING", value: "{{ outputs.say.value }}" }],
      },
    ];
    const full = await cluster.startNode("full", { flows, flags: ["--workers", "1"] });
    await cluster.holdOn(full);
    await cluster.startNode("free", { flows });

    expect(await full.api.ok(`POST ${hookPath("ask")}`)).toMatchObject({ ranOn: "free" });
  });

  it("that still has a flow's older file, or lacks it, neither reverts nor removes it", async () => {
    const cluster = await prepareCluster();
    const older = [saying("greet", "hello")];
    const [ahead, behind] = await Promise.all([..."ab"].map((name) => cluster.startNode(name, { flows: older })));
    const stored = () => cluster.query('SELECT flow, revision::int FROM flows WHERE "removedAt" IS NULL ORDER BY flow');
    const rolledOut = [
      { flow: "test/added", revision: 1 },
      { flow: "test/greet", revision: 2 },
    ];

    await writeFlows(ahead.cwd, [saying("greet", "good day"), saying("added", "new")]);
    await expect.poll(stored).toEqual(rolledOut);
    await behind.stop();
    const restarted = await cluster.startNode("b", { flows: older });

    expect((await restarted.api.ok("GET /flows/test/greet")).revision).toBe(2);
    await writeFlows(restarted.cwd, [saying("later", "shows that it has read its folder again")]);
    await expect.poll(stored).toHaveLength(3);
    expect(await stored()).toEqual([...rolledOut, { flow: "test/later", revision: 1 }]);
  });
});
