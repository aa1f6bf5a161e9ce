// A steady mix of work, with the reads that an open console would make.
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { orderBody } from "./load.ts";
import { type BenchFlow, type BenchService, relayFlow, webhook } from "./service.ts";

const SCHEDULES = 3;
const REQUESTS_A_SECOND = { relay: 45, keep: 3, chatty: 4, flaky: 3 };
const DROPS_A_SECOND = 1;
const READS_A_SECOND = 12;

const say = (message: string): object => ({ id: "say", type: "core.log.Log", message });

export function mixedFlows(sinkUrl: string, inbox: string): BenchFlow[] {
  const write = { id: "write", type: "core.storage.Write", content: "{{ trigger.uri }}" };
  const fail = {
    id: "fail",
    type: "core.execution.Fail",
    retry: { type: "constant", interval: "PT1S", maxAttempts: 2 },
  };
  const each = { id: "each", type: "core.flow.ForEach", values: [1, 2, 3], tasks: [say("{{ trigger.rawBody }}")] };
  const dedupe = { key: "{{ trigger.body.n }}", window: "PT10S" };
  const drop = { id: "drop", type: "fs.local.Trigger", from: inbox, action: "DELETE" };
  const schedules = Array.from({ length: SCHEDULES }, (_, index) => ({
    id: `tick${index}`,
    triggers: [{ id: "tick", type: "core.trigger.Schedule", cron: "* * * * * *", withSeconds: true }],
    tasks: [say("{{ trigger.date }}")],
  }));
  return [
    relayFlow(sinkUrl),
    { id: "keep", triggers: [webhook({ fetchType: "STORE" })], tasks: [write] },
    { id: "chatty", triggers: [webhook({ dedupe, labels: { order: "{{ trigger.body.n }}" } })], tasks: [each] },
    { id: "flaky", concurrency: { limit: 10, key: "{{ trigger.body.n }}" }, triggers: [webhook()], tasks: [fail] },
    { id: "dropped", triggers: [drop], tasks: [say("{{ trigger.object.fileName }}")] },
    ...schedules,
  ];
}

export interface Sent {
  events: number;
  reads: number;
  /** What was refused, with how often. */
  refusals: Record<string, number>;
}

export async function sendMixedLoad(service: BenchService, inbox: string, seconds: number): Promise<Sent> {
  const sent: Sent = { events: 0, reads: 0, refusals: {} };
  const began = performance.now();
  let latestId = "";

  async function steadily(perSecond: number, act: (round: number) => Promise<void>): Promise<void> {
    const underWay = new Set<Promise<void>>();
    for (let round = 0; round < seconds * perSecond; round++) {
      await sleep(Math.max(0, began + (round * 1000) / perSecond - performance.now()));
      const acting: Promise<void> = act(round).then(() => void underWay.delete(acting));
      underWay.add(acting);
    }
    await Promise.all(underWay);
  }

  async function textOf(what: string, request: Promise<Response>): Promise<string> {
    const response = await request;
    const text = await response.text();
    const refusal = `${what}: ${response.status} ${text.slice(0, 120)}`;
    if (!response.ok) sent.refusals[refusal] = (sent.refusals[refusal] ?? 0) + 1;
    return text;
  }

  async function push(flowId: string, round: number): Promise<void> {
    const headers = { "idempotency-key": randomUUID() };
    const body = orderBody(round, "-".repeat(400));
    const answer = await textOf(flowId, fetch(service.hookUrl(flowId), { method: "POST", headers, body }));
    latestId = JSON.parse(answer).id ?? latestId;
    sent.events++;
  }

  async function drop(round: number): Promise<void> {
    await writeFile(join(inbox, `${round}.txt`), "A line.\n");
    sent.events++;
  }

  async function read(round: number): Promise<void> {
    const lists = ["/overview", "/executions/search?size=25", "/events?size=25", "/triggers", "/flows/search"];
    const searches = ["/executions/search?brief=true&state=FAILED", "/events?q=nowhere"];
    const details = latestId ? ["/executions/ID", "/logs/ID", "/executions/ID/follow"] : [];
    const paths = [...lists, ...searches, ...details];
    const path = paths[round % paths.length] ?? "";
    await textOf(path, service.api(path.replace("ID", latestId)));
    sent.reads++;
  }

  await Promise.all([
    ...Object.entries(REQUESTS_A_SECOND).map(([flowId, rate]) => steadily(rate, (round) => push(flowId, round))),
    steadily(DROPS_A_SECOND, drop),
    steadily(READS_A_SECOND, read),
  ]);
  return sent;
}
