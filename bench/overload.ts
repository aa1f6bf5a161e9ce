// What a health check, a schedule and another flow's sender see while the service gets more than it can take:
// `npx tsx bench/overload.ts [SECONDS]`. They share this process with the load, so their times are upper bounds.
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import { sendLoad } from "./support/load.ts";
import { type Figures, percentile, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, relayFlow, startTripline, webhook } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { memoryMiB } from "./support/usage.ts";

const LOOK_EVERY_MS = 100;
const LARGE_BODY = Buffer.alloc(20 * 1024 * 1024, "x");
const LARGE_SENDERS = 32;
/** More than the service keeps open. */
const SLOW_SENDERS = 12_000;

const seconds = sizeArgument(15);

using sink = await startSink();
using tickSink = await startSink();
const noop = [{ id: "noop", type: "core.debug.Return", format: "ok" }];
const tick = {
  id: "tick",
  triggers: [{ id: "tick", type: "core.trigger.Schedule", cron: "* * * * * *", withSeconds: true }],
  tasks: [{ id: "tell", type: "core.http.Request", uri: tickSink.url, method: "POST", body: "{{ trigger.date }}" }],
};
const flows = [
  relayFlow(sink.url),
  tick,
  ...["large", "other"].map((id) => ({ id, triggers: [webhook()], tasks: noop })),
];

interface Outcome {
  taken: number;
  "put off": number;
}

/** Not with `fetch`, whose copies of each large body would hold up this process more than the service. */
async function isTaken(url: string, body?: Buffer): Promise<boolean> {
  const response = await request(url, { method: body ? "POST" : "GET", body });
  const text = await response.body.text();
  const isOk = response.statusCode < 300;
  if (!isOk && !response.headers["retry-after"]) throw new Error(`${url}: ${response.statusCode} ${text}`);
  return isOk;
}

async function watching(strain: (service: BenchService) => Promise<Outcome>): Promise<Figures> {
  await using service = await startTripline({ flows });
  const lateness: number[] = [];
  tickSink.onBody = (date) => lateness.push(Date.now() - Date.parse(date));
  let peak = 0;
  let othersPutOff = 0;
  let ended = false;

  async function keepAsking(url: string): Promise<number[]> {
    const times: number[] = [];
    while (!ended) {
      const began = performance.now();
      if (!(await isTaken(url))) othersPutOff++;
      times.push(performance.now() - began);
      peak = Math.max(peak, memoryMiB([service.pid]));
      await sleep(LOOK_EVERY_MS);
    }
    return times;
  }

  const [outcome, health, other] = await Promise.all([
    strain(service).finally(() => {
      ended = true;
    }),
    keepAsking(`${service.url}/readyz`),
    keepAsking(service.hookUrl("other")),
  ]);
  return {
    ...outcome,
    "peak MiB": peak,
    "/readyz p99 ms": percentile(health, 99),
    "other sender p99 ms": percentile(other, 99),
    "either put off": othersPutOff,
    "latest schedule ms": percentile(lateness, 100),
  };
}

async function nothing(): Promise<Outcome> {
  await sleep(seconds * 1000);
  return { taken: 0, "put off": 0 };
}

async function twiceTheRate(service: BenchService): Promise<Outcome> {
  const url = service.hookUrl("relay");
  const warmUp = { url, sink, events: seconds * 1000 };
  await sendLoad(warmUp);
  const rate = 2 * (await sendLoad(warmUp)).perSecond;
  const events = Math.ceil(rate * seconds);
  const { refused, lost, doubled } = await sendLoad({ url, sink, events, rate, connections: 2000 });
  if (lost + doubled > 0) throw new Error(`${lost} events were lost and ${doubled} doubled.`);
  return { taken: events - refused, "put off": refused };
}

async function largeBodies(service: BenchService): Promise<Outcome> {
  const outcome = { taken: 0, "put off": 0 };
  const deadline = performance.now() + seconds * 1000;
  async function keepSending(): Promise<void> {
    while (performance.now() < deadline) {
      const taken = await isTaken(service.hookUrl("large"), LARGE_BODY);
      outcome[taken ? "taken" : "put off"]++;
      if (!taken) await sleep(1000);
    }
  }
  await Promise.all(Array.from({ length: LARGE_SENDERS }, keepSending));
  return outcome;
}

/** Half of them never end their headers, and half never their body. Each sends a byte every five seconds. */
async function slowSenders(service: BenchService): Promise<Outcome> {
  const { hostname, port, pathname } = new URL(service.hookUrl("large"));
  const head = `POST ${pathname} HTTP/1.1\r\nhost: bench\r\ncontent-length: 1000\r\n`;
  const sockets: Socket[] = [];
  while (sockets.length < SLOW_SENDERS) {
    const socket = connect(Number(port), hostname).on("error", () => {});
    socket.resume().write(sockets.length % 2 === 0 ? head : `${head}\r\n`);
    if (sockets.push(socket) % 50 === 0) await sleep(10);
  }
  for (let passed = 0; passed < seconds * 10; passed++) {
    for (let index = passed % 50; index < sockets.length; index += 50) sockets[index]?.write("x");
    await sleep(100);
  }
  const closed = sockets.filter((socket) => socket.destroyed).length;
  for (const socket of sockets) socket.destroy();
  return { taken: 0, "put off": closed };
}

printTable({
  "no load": await watching(nothing),
  "twice the relay's rate": await watching(twiceTheRate),
  [`${LARGE_SENDERS} senders of 20 MiB`]: await watching(largeBodies),
  [`${SLOW_SENDERS} slow senders`]: await watching(slowSenders),
});
