// A loop's cost per item as the loop grows, and the memory of waiting executions: `npx tsx bench/control-flow.ts [COUNT]`.
import { setTimeout as sleep } from "node:timers/promises";
import { sendLoad } from "./support/load.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { startTripline, webhook } from "./support/service.ts";
import { memoryMiB } from "./support/usage.ts";

const count = sizeArgument(100_000);

const step = { id: "step", type: "core.debug.Return", format: "Item {{ taskrun.value }}" };
const loop = {
  id: "loop",
  triggers: [webhook({ wait: true })],
  tasks: [{ id: "each", type: "core.flow.ForEach", values: "{{ trigger.body }}", tasks: [step] }],
};
const waiting = (id: string, task: object) => ({ id, triggers: [webhook()], tasks: [{ id: "wait", ...task }] });
const flows = [
  loop,
  waiting("brief", { type: "core.flow.Sleep", duration: "PT0.01S" }),
  waiting("paused", { type: "core.flow.Pause" }),
  waiting("sleeping", { type: "core.flow.Sleep", duration: "P1D" }),
];

async function microsecondsPerItem(url: string, items: number, rounds: number): Promise<Record<string, number>> {
  const body = JSON.stringify(Array.from({ length: items }, (_, index) => index));
  const times: number[] = [];
  while (times.length < rounds) {
    const began = performance.now();
    const reply = await fetch(url, { method: "POST", body });
    if (!reply.ok) throw new Error(await reply.text());
    times.push(performance.now() - began);
  }
  return { "µs an item": (median(times) * 1000) / items };
}

{
  await using service = await startTripline({ flows });
  const url = service.hookUrl("loop");
  const small = await microsecondsPerItem(url, count / 100, 30);
  printTable({ [`${count / 100} items`]: small, [`${count} items`]: await microsecondsPerItem(url, count, 3) });
}

await using service = await startTripline({ flows });
const memory: Record<string, Record<string, number>> = {};
// The first load leaves nothing waiting. It shows what taking that many events costs by itself.
for (const id of ["brief", "paused", "sleeping"]) {
  await sendLoad({ url: service.hookUrl(id), events: count });
  const unstarted = `/executions/search?state=CREATED&size=1`;
  while ((await (await service.api(unstarted)).json()).total > 0) await sleep(200);
  await sleep(1000);
  memory[`after ${count} ${id}`] = { MiB: memoryMiB([service.pid]) };
}
printTable(memory);
