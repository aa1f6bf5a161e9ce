// Ten open dashboards must cost the relay under 10%: `npx tsx bench/dashboards.ts [EVENTS IN A ROUND]`.
import { setTimeout as sleep } from "node:timers/promises";
import { sendLoad } from "./support/load.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const DASHBOARDS = 10;
const ROUNDS = 5;
/** Each asks for all of these this often, which is more than any one page of the web UI does. */
const REFRESH_MS = 2000;
const PAGES = ["/overview", "/executions/search?brief=true&size=25", "/triggers"];

const events = sizeArgument(60_000);
using sink = await startSink();
await using service = await startTripline({ flows: [relayFlow(sink.url)] });

async function dashboard(position: number, closed: AbortSignal): Promise<void> {
  const wait = (milliseconds: number): Promise<boolean> =>
    sleep(milliseconds, true, { signal: closed }).catch(() => false);
  for (let isOpen = await wait((position * REFRESH_MS) / DASHBOARDS); isOpen; isOpen = await wait(REFRESH_MS)) {
    for (const page of PAGES) {
      const response = await service.api(page);
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    }
  }
}

async function round(dashboards: number): Promise<{ perSecond: number; cpu: number }> {
  const closed = new AbortController();
  const open = Array.from({ length: dashboards }, (_, position) => dashboard(position, closed.signal));
  const cpuBefore = cpuMs([service.pid]);
  const { perSecond, lost } = await sendLoad({ url: service.hookUrl("relay"), sink, events });
  const cpu = (1000 * (cpuMs([service.pid]) - cpuBefore)) / events;
  closed.abort();
  await Promise.all(open);
  if (lost > 0) throw new Error(`${lost} events were lost.`);
  return { perSecond, cpu };
}

await round(DASHBOARDS);
const pairs: Awaited<ReturnType<typeof round>>[][] = [];
for (let count = 0; count < ROUNDS; count++) pairs.push([await round(0), await round(DASHBOARDS)]);

const summary = (side: number): { "events/s": number; "CPU µs/event": number } => ({
  "events/s": median(pairs.map((pair) => pair[side]?.perSecond ?? 0)),
  "CPU µs/event": median(pairs.map((pair) => pair[side]?.cpu ?? 0)),
});
const [alone, watched] = [summary(0), summary(1)];
printTable({ alone, [`${DASHBOARDS} dashboards`]: watched });
console.log(
  `The dashboards cost ${(100 * (1 - watched["events/s"] / alone["events/s"])).toFixed(1)}% of the throughput.`,
);
