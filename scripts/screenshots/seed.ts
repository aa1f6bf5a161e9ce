import { setTimeout as sleep } from "node:timers/promises";
import { addAdministrator, ask } from "../../bench/support/console.ts";
import { type BenchService, startTripline } from "../../bench/support/service.ts";
import { fulfilOrder, otherFlows } from "./flows.ts";

const COUNTRIES = ["DE", "FR", "DE", "GB", "NL"];
const HOURS = 24;

async function settle(service: BenchService): Promise<void> {
  const busy = "GET /executions/search?size=1&brief=true&state=CREATED&state=QUEUED&state=RUNNING&state=RETRYING";
  do await sleep(100);
  while ((await ask<{ total: number }>(service, busy)).total > 0);
}

function placeOrder(service: BenchService, number: number, declines: number): Promise<{ id: string }> {
  const order = { order: `A-${1000 + number}`, total: number % 17, country: COUNTRIES[number % 5], declines };
  return ask(service, "POST /executions/webhook/shop/fulfil_order/k3y-0f-the-shop", order);
}

/** A real service that has lived through a day in two minutes, with the ids of executions worth a look. */
export async function seededService(): Promise<{ service: BenchService; retried: string; failed: string }> {
  const clock = new URL("shifted-clock.mjs", import.meta.url);
  const service = await startTripline({ flows: [], env: { NODE_OPTIONS: `--import ${clock}` } });
  await addAdministrator(service);
  for (const source of [fulfilOrder.replace("maxAttempts: 3", "maxAttempts: 2"), ...otherFlows]) {
    await ask(service, "POST /flows", source);
  }
  await ask(service, "PUT /flows/shop/fulfil_order", fulfilOrder);

  let orders = 0;
  for (let hour = 1; hour <= HOURS; hour++) {
    await sleep(hour === 1 ? 2000 : 0);
    await settle(service);
    process.kill(service.pid, "SIGUSR2");
    await sleep(50);
    const count = Math.round(13 + 8 * Math.sin(hour / 3.2 - 2) + ((hour * 7) % 5));
    const declines = (index: number): number => (index < ({ 9: 1, 16: 5, 17: 3 }[hour] ?? 0) ? 3 : 0);
    await Promise.all(Array.from({ length: count }, (_, index) => placeOrder(service, ++orders, declines(index))));
  }
  await settle(service);

  const retried = await placeOrder(service, 1, 2);
  const failed = await placeOrder(service, 2, 3);
  await ask(service, "POST /executions/finance/approve_refund");
  await ask(service, "POST /triggers/finance/close_the_week/monday/pause");
  await ask(service, "PUT /namespaces/finance/kv/last_invoice", { value: { number: 20417 } });
  await ask(service, "POST /tokens", { name: "deploy", role: "operator", days: 90 });
  await settle(service);
  return { service, retried: retried.id, failed: failed.id };
}
