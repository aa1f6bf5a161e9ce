import type { ServerResponse } from "node:http";
import { expect, onTestFinished } from "vitest";
import { spawnServe } from "../support/cli.ts";
import { TEST_TOKEN } from "../support/http.ts";
import { startHttpServer } from "../support/http-server.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startFaultProxy } from "../support/servers/fault-proxy.ts";
import { queryOnce, throughPort } from "../support/servers/postgres.ts";
import { postgres } from "../support/stores.ts";
import { deliverWebhook, HOOK, keepDoing, report, writeFlows } from "../support/traffic.ts";

interface Report {
  flow: string;
  what: string;
  execution: string;
  taskRun: string;
  node: string;
  /** Its sender hung up before it was answered. */
  abandoned: boolean;
  answer(): void;
}

interface NodeOptions {
  flags?: string[];
  env?: Record<string, string>;
  /** In place of the cluster's flows. */
  flows?: { id: string }[];
}

/** Notes in the store itself each time that a commit leaves two executions of the limited flow running. */
const WATCH_THE_LIMIT = `
  CREATE TABLE excesses (id text);
  CREATE FUNCTION note_excess() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO excesses SELECT min(id) FROM executions WHERE flow = NEW.flow AND state = 'RUNNING' HAVING count(*) > 1;
    RETURN NULL;
  END $$;
  CREATE CONSTRAINT TRIGGER limit_holds AFTER INSERT OR UPDATE ON executions INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.flow = 'test/limited') EXECUTE FUNCTION note_excess()`;

/** Answers every report at once, but for an execution's first from the flow `held`. */
async function startListener() {
  const reports: Report[] = [];
  const { url } = await startHttpServer((response: ServerResponse, request) => {
    const heard: Report = { ...JSON.parse(request.body), flow: request.url.slice(1), answer: () => response.end() };
    response.on("close", () => {
      heard.abandoned = !response.writableEnded;
    });
    const isHeld = heard.flow === "held" && !reports.some(({ execution }) => execution === heard.execution);
    reports.push(heard);
    if (!isHeld) heard.answer();
  });
  return { url, of: (flow: string) => reports.filter((heard) => heard.flow === flow) };
}

/** Real processes on one database, each with its own folders and its own proxy to cut. */
export async function prepareCluster(url?: string) {
  const database = url ?? (await postgres.create()).database;
  const storage = scratchFolder();
  const reports = await startListener();
  const hooked = { triggers: [HOOK], tasks: [report(reports.url)] };
  const everySecond = { id: "tick", type: "core.trigger.Schedule", cron: "* * * * * *", withSeconds: true };
  const clusterFlows = [
    { id: "relay", ...hooked },
    { id: "limited", ...hooked, concurrency: { limit: 1 } },
    { id: "held", ...hooked },
    { id: "clock", triggers: [everySecond], tasks: [report(reports.url, "{{ trigger.date }}")] },
  ];
  const nodes: Awaited<ReturnType<typeof spawnNode>>[] = [];
  const query = (sql: string) => queryOnce(database, sql);

  async function spawnNode(name: string, { flags = [], env, flows = clusterFlows }: NodeOptions) {
    const proxy = await startFaultProxy(Number(new URL(database).port));
    onTestFinished(() => proxy[Symbol.asyncDispose]());
    const cwd = scratchFolder();
    await writeFlows(cwd, flows);
    const shared = ["--database", throughPort(database, proxy.port), "--storage", storage];
    const options = { cwd, env: { TRIPLINE_TOKEN: TEST_TOKEN, ENV_NODE: name, ...env } };
    return { ...(await spawnServe([...shared, ...flags], options)), name, proxy };
  }

  async function startNode(name: string, options: NodeOptions = {}) {
    const node = await spawnNode(name, options);
    nodes.push(node);
    return node;
  }

  /** Starts an execution whose task is in flight on this node, until the test answers its report. */
  async function holdOn(node: (typeof nodes)[number]) {
    const execution = await deliverWebhook(() => [node.api.url], "held", reports.of("held").length);
    const attempts = () => reports.of("held").filter((heard) => heard.execution === execution);
    await expect.poll(attempts).toHaveLength(1);
    const [first] = attempts();
    return { first, attempts, holder: nodes.find(({ name }) => name === first.node) ?? node };
  }

  /** Sends webhooks to every node. `verify` ends that, and checks all that the cluster promises. */
  async function startLoad() {
    await query(WATCH_THE_LIMIT);
    const acknowledged: string[] = [];
    const addresses = () => nodes.map(({ api }) => api.url);
    const sending = keepDoing(async (n) => {
      acknowledged[n] = await deliverWebhook(addresses, n % 4 === 0 ? "limited" : "relay", n);
    });

    async function goOn() {
      const [events, ticks] = [sending.begun + 40, reports.of("clock").length + 2];
      await expect.poll(() => sending.begun >= events && reports.of("clock").length >= ticks).toBe(true);
    }

    async function verify() {
      await goOn();
      await sending.stop();
      const pushed = "FROM executions WHERE flow IN ('test/relay', 'test/limited')";
      await expect.poll(() => query(`SELECT id, state ${pushed} AND state <> 'SUCCESS'`)).toEqual([]);
      expect((await query(`SELECT id ${pushed}`)).map(({ id }) => id).sort()).toEqual(acknowledged.toSorted());

      const ran = [...reports.of("relay"), ...reports.of("limited")];
      const effects = new Set(ran.map(({ what, execution }) => `${what} ${execution}`));
      expect(effects).toEqual(new Set(acknowledged.map((execution, n) => `${n} ${execution}`)));
      expect(await query("SELECT * FROM excesses")).toEqual([]);
      await verifyTicks();
    }

    await goOn();
    return { goOn, verify };
  }

  async function verifyTicks() {
    const now = Date.now();
    const ticks = () => {
      const byExecution = new Map(reports.of("clock").map(({ execution, what }) => [execution, Date.parse(what)]));
      return [...byExecution.values()];
    };
    await expect.poll(() => ticks().at(-1)).toBeGreaterThan(now - 1000);
    const [first] = ticks();
    expect(ticks()).toEqual(ticks().map((_, index) => first + index * 1000));
    expect(ticks().at(-1)).toBeLessThan(Date.now() + 500);
  }

  const startNodes = (options?: NodeOptions) => Promise.all([..."abc"].map((name) => startNode(name, options)));
  return { database, reports, query, startNode, startNodes, holdOn, startLoad };
}
