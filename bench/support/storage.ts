import { setTimeout as sleep } from "node:timers/promises";
import { S3 } from "@aws-sdk/client-s3";
import type { BenchFlow, BenchService } from "./service.ts";

export const BUCKET = "bench";

interface S3Server {
  endpoint: string;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string };
}

/** The SDK's own client, and the keys that give a trigger or a task the same connection. */
export function reachS3({ endpoint, region, credentials }: S3Server): { client: S3; connection: object } {
  const { accessKeyId, secretAccessKey: secretKeyId } = credentials;
  return {
    client: new S3({ endpoint, region, credentials, forcePathStyle: true }),
    connection: { endpointOverride: endpoint, region, accessKeyId, secretKeyId, forcePathStyle: true },
  };
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A flow whose trigger polls only when it starts or is resumed, and fires for nothing that is already there. */
export function idleWatcher(trigger: object): BenchFlow {
  return {
    id: "watcher",
    triggers: [{ id: "watch", existing: "SKIP", interval: "P1D", ...trigger }],
    tasks: [{ id: "noop", type: "core.debug.Return", format: "ok" }],
  };
}

async function lastSuccess(service: BenchService): Promise<number> {
  const { results } = (await (await service.api("/triggers")).json()) as { results: Record<string, string>[] };
  if (results[0]?.lastError) throw new Error(results[0].lastError);
  return Date.parse(results[0]?.lastSuccess ?? "") || 0;
}

/** Waits for a poll that ends after `time`, and gives when it ended. */
export async function pollAfter(service: BenchService, time = 0): Promise<number> {
  for (;;) {
    const ended = await lastSuccess(service);
    if (ended > time) return ended;
    await sleep(100);
  }
}

export async function setPaused(service: BenchService, paused: boolean): Promise<void> {
  await service.api(`/triggers/bench/watcher/watch/${paused ? "pause" : "resume"}`, { method: "POST" });
}

/** The milliseconds that one more poll takes. */
export async function timePoll(service: BenchService): Promise<number> {
  await setPaused(service, true);
  await sleep(100);
  const began = Date.now();
  await setPaused(service, false);
  return (await pollAfter(service, began)) - began;
}
