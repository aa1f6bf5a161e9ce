import { setTimeout as pause } from "node:timers/promises";
import type { Service } from "../operations/service.ts";
import type { Reply } from "./reply.ts";

const STORE_TIMEOUT_MS = 2000;

export const ALIVE: Reply = { status: 200, body: JSON.stringify({ status: "alive" }) };

export async function readiness(service: Service | undefined): Promise<Reply> {
  const message = await whyNotReady(service);
  if (!message) return { status: 200, body: JSON.stringify({ status: "ready" }) };
  return { status: 503, headers: { "retry-after": "1" }, body: JSON.stringify({ status: "not ready", message }) };
}

async function whyNotReady(service: Service | undefined): Promise<string | undefined> {
  if (!service) return "The service is starting.";
  if (!service.running) return "The service is stopping.";
  if (!service.store.checkLease()) return "This node is cut off from the store.";
  // A change with nothing to do goes the way of every event, which a read would not.
  const answered = service.store.commit({ kind: "pruneIdentities", keys: [] }).then(
    () => undefined,
    () => "The store is not available.",
  );
  return Promise.race([answered, pause(STORE_TIMEOUT_MS, "The store does not answer.", { ref: false })]);
}
