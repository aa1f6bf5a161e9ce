// How long a lost node's execution and trigger stand still: `npx tsx bench/failover.ts`. The target is 15 seconds.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { startBenchDatabase } from "./support/postgres.ts";
import { printTable } from "./support/report.ts";
import { type BenchService, startTripline, webhook } from "./support/service.ts";

const TARGET_SECONDS = 15;

// A request's path says which node sent it, and for what. Tasks get no answer, so they stay in flight.
const firstHeard = new Map<string, number>();
const listener = createServer(({ url = "" }, response) => {
  if (!firstHeard.has(url)) firstHeard.set(url, performance.now());
  if (url.endsWith("/poll")) response.end();
});
await once(listener.listen(0, "127.0.0.1"), "listening");
const uri = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/{{ envs.node }}`;

const poll = {
  id: "poll",
  type: "core.http.Trigger",
  uri: `${uri}/poll`,
  interval: "PT1S",
  responseCondition: "false",
};
const flows = [
  { id: "work", triggers: [webhook(), poll], tasks: [{ id: "call", type: "core.http.Request", uri: `${uri}/task` }] },
];

async function heard(path: string): Promise<number> {
  while (!firstHeard.has(path)) await sleep(10);
  return firstHeard.get(path) ?? 0;
}

async function measure(signal: NodeJS.Signals): Promise<Record<string, number>> {
  firstHeard.clear();
  await using database = await startBenchDatabase();
  const flags = [...database.flags, "--drain-timeout", "0"];
  const startNode = (name: string): Promise<BenchService> => startTripline({ flows, flags, env: { ENV_NODE: name } });
  await using victim = await startNode("victim");
  await fetch(victim.hookUrl("work"), { method: "POST" });
  await Promise.all([heard("/victim/task"), heard("/victim/poll")]);
  await using _survivor = await startNode("survivor");

  process.kill(victim.pid, signal);
  const lostAt = performance.now();
  const [execution = 0, trigger = 0] = (await Promise.all([heard("/survivor/task"), heard("/survivor/poll")])).map(
    (at) => (at - lostAt) / 1000,
  );
  if (signal === "SIGSTOP") process.kill(victim.pid, "SIGCONT");
  return { "execution s": execution, "trigger s": trigger, "of target": Math.max(execution, trigger) / TARGET_SECONDS };
}

printTable({ killed: await measure("SIGKILL"), frozen: await measure("SIGSTOP"), stopped: await measure("SIGTERM") });
listener.close().closeAllConnections();
