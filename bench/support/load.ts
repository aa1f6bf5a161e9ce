import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile } from "./report.ts";
import type { Sink } from "./sink.ts";
import { onMessages } from "./wire.ts";

const GIVE_UP_AFTER_MS = 20_000;

export interface Load {
  url: string;
  events: number;
  /** Expects each event's `n` back in a JSON body. Without one the load ends with the last answer. */
  sink?: Sink;
  connections?: number;
  /** Events a second. Without it each connection sends again as soon as it is answered. */
  rate?: number;
  /** Characters of filler in each body. */
  padding?: number;
  headers?: (n: number, body: string) => Record<string, string>;
}

export interface LoadResult {
  perSecond: number;
  /** Milliseconds from sending to the sink. */
  p50: number;
  p99: number;
  refused: number;
  /** Acknowledged but never delivered. */
  lost: number;
  doubled: number;
}

let nextNumber = 1;

export function orderBody(n: number, filler: string): string {
  const customer = '"user":{"id":88,"name":"Customer 88","email":"88@shop.example"}';
  const lines = '"items":[{"sku":"TEA-12","qty":3,"price":450},{"sku":"MUG-04","qty":1,"price":1200}]';
  return `{"n":${n},"sentAt":${Date.now()},"type":"order.placed",${customer},${lines},"note":"${filler}"}`;
}

/** POSTs numbered events of about 290 bytes over keep-alive connections, and counts what reaches the sink. */
export async function sendLoad(load: Load): Promise<LoadResult> {
  const { events, sink, rate, connections = 64, padding = 80 } = load;
  const { hostname, port, pathname, host } = new URL(load.url);
  const first = nextNumber;
  nextNumber += events;
  const filler = "-".repeat(padding);
  const sentAt = new Float64Array(events);
  const arrived = new Uint8Array(events);
  const latencies: number[] = [];
  const counts = { sent: 0, refused: 0, doubled: 0 };
  const began = performance.now();
  let lastProgress = began;

  if (sink) {
    sink.onBody = (body) => {
      const index = JSON.parse(body).n - first;
      if (!(index >= 0 && index < events)) return;
      lastProgress = performance.now();
      if (arrived[index]) counts.doubled++;
      else latencies.push(lastProgress - (sentAt[index] ?? 0));
      arrived[index] = 1;
    };
  }

  function request(index: number): string {
    const body = orderBody(first + index, filler);
    let head = `POST ${pathname} HTTP/1.1\r\nhost: ${host}\r\ncontent-type: application/json\r\n`;
    for (const [name, value] of Object.entries(load.headers?.(first + index, body) ?? {}))
      head += `${name}: ${value}\r\n`;
    return `${head}content-length: ${body.length}\r\n\r\n${body}`;
  }

  const keepSending = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect(Number(port), hostname).on("error", reject);
      const send = (index: number): void => {
        sentAt[index] = performance.now();
        socket.write(request(index), "latin1");
      };
      const next = (): void => {
        const index = counts.sent++;
        if (index >= events) socket.end(resolve);
        else if (rate) setTimeout(send, Math.max(0, began + (index * 1000) / rate - performance.now()), index);
        else send(index);
      };
      onMessages(socket, (head) => {
        if (!head.startsWith("HTTP/1.1 2")) counts.refused++;
        if (!sink) lastProgress = performance.now();
        next();
      });
      next();
    });

  await Promise.all(Array.from({ length: connections }, keepSending));
  const accepted = events - counts.refused;
  while (sink && latencies.length < accepted && performance.now() - lastProgress < GIVE_UP_AFTER_MS) await sleep(20);
  const seconds = (lastProgress - began) / 1000;
  // Gives a late double the time to show.
  await sleep(200);
  return {
    perSecond: (sink ? latencies.length : accepted) / seconds,
    p50: percentile(latencies, 50),
    p99: percentile(latencies, 99),
    refused: counts.refused,
    lost: sink ? Math.max(0, accepted - latencies.length) : 0,
    doubled: counts.doubled,
  };
}
