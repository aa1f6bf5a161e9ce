// Preloaded into a service. Each request to its port is answered with the event loop's longest stall since the last.
import { createServer } from "node:http";
import { isMainThread } from "node:worker_threads";

const TICK_MS = 10;

let lastTick = performance.now();
let longest = 0;

function tick() {
  const now = performance.now();
  longest = Math.max(longest, now - lastTick - TICK_MS);
  lastTick = now;
}

function report(_request, response) {
  tick();
  response.end(String(longest));
  longest = 0;
}

if (isMainThread) {
  setInterval(tick, TICK_MS).unref();
  createServer(report).listen(Number(process.env.STALL_PROBE_PORT), "127.0.0.1").unref();
}
