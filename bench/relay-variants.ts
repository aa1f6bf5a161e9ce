// What signatures and keyed concurrency cost the relay: `npx tsx bench/relay-variants.ts [EVENTS]`.
import { createHmac } from "node:crypto";
import { type Load, sendLoad } from "./support/load.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { type BenchFlow, relayFlow, startTripline, webhook } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const SECRET = "bench-signing-secret";
const events = sizeArgument(100_000);
using sink = await startSink();

interface Variant {
  flow?: Partial<BenchFlow>;
  headers?: Load["headers"];
  /** So many events first queue behind one key whose execution does not end. */
  backlog?: number;
}

async function measure({ flow, headers, backlog }: Variant): Promise<{ "events/s": number; "CPU ms/event": number }> {
  await using service = await startTripline({ flows: [relayFlow(sink.url, flow)] });
  const url = service.hookUrl("relay");
  if (backlog) await sendLoad({ url, events: backlog, headers: () => ({ "x-key": "hot" }) });
  await sendLoad({ url, sink, headers, events: Math.ceil(events / 8) });
  const cpuBefore = cpuMs([service.pid]);
  const { perSecond, lost, doubled, refused } = await sendLoad({ url, sink, headers, events });
  if (lost + doubled + refused > 0) throw new Error(`Lost ${lost}, doubled ${doubled} and refused ${refused} events.`);
  return { "events/s": perSecond, "CPU ms/event": (cpuMs([service.pid]) - cpuBefore) / events };
}

// The baseline sends the same headers, so that the sender's own work does not count as the service's.
const signed: Load["headers"] = (n, body) => ({
  "x-hub-signature-256": `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`,
  "x-github-delivery": `delivery-${n}`,
  "idempotency-key": `delivery-${n}`,
});
const ownKey: Load["headers"] = (n) => ({ "x-key": `customer-${n}` });
const key = "{{ trigger.headers['x-key'][0] }}";
const hold = {
  id: "hold",
  type: "core.flow.Sleep",
  duration: "P1D",
  runIf: "{{ trigger.headers['x-key'][0] == 'hot' }}",
};
const keyed = { concurrency: { limit: 1, key } };
const holding = { ...keyed, tasks: [hold, ...(relayFlow(sink.url).tasks as object[])] };

const comparisons: [name: string, baseline: Variant, variant: Variant, target: number][] = [
  [
    "signed",
    { headers: signed },
    { headers: signed, flow: { triggers: [webhook({ signature: { scheme: "GITHUB", secret: SECRET } })] } },
    0.85,
  ],
  ["a key for each event", { headers: ownKey }, { headers: ownKey, flow: keyed }, 0.5],
  [
    "beside a hot key's backlog",
    { headers: ownKey, flow: holding },
    { headers: ownKey, flow: holding, backlog: events },
    1,
  ],
];

const rows: Record<string, Record<string, number>> = {};
for (const [name, baseline, variant, target] of comparisons) {
  const without = await measure(baseline);
  const figures = await measure(variant);
  const ratio = figures["events/s"] / without["events/s"];
  rows[name] = {
    ...figures,
    "baseline events/s": without["events/s"],
    "baseline CPU": without["CPU ms/event"],
    ratio,
    target,
  };
}
printTable(rows);
