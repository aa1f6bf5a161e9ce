// A long log and a year of 5-minute windows must scroll smoothly: `npx tsx bench/ui-scroll.ts [LINES]`.
// The baseline is the same measurement of a log that is a hundredth as long.
import type { Page } from "playwright-core";
import { launchChromium } from "../test/support/chromium.ts";
import { addAdministrator, ask, openConsole } from "./support/console.ts";
import { median, percentile, printTable, sizeArgument } from "./support/report.ts";
import { startTripline } from "./support/service.ts";

const FRAMES = 240;
/** A brisk turn of the wheel, for each frame. */
const WHEEL_PIXELS = 60;

const lines = sizeArgument(100_000);
const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
const flows = [
  {
    id: "chatty",
    inputs: [{ id: "lines", type: "INT" }],
    tasks: [{ id: "print", type: "scripts.shell.Commands", commands: ["seq -f 'Copied row %g' {{ inputs.lines }}"] }],
  },
  {
    id: "year",
    triggers: [
      {
        id: "window",
        type: "core.trigger.TumblingWindow",
        size: "PT5M",
        startTime: daysAgo(365),
        doneUntil: daysAgo(0),
      },
    ],
    tasks: [{ id: "load", type: "core.log.Log", message: "Loaded." }],
  },
];

/** The time between frames while it scrolls by `step` pixels in each, starting from its middle. */
function frameTimes(page: Page, selector: string, step: string): Promise<number[]> {
  return page.evaluate(`(async () => {
    const scroller = document.querySelector("${selector}");
    const range = scroller.scrollHeight - scroller.clientHeight;
    const times = [];
    let last = await new Promise(requestAnimationFrame);
    for (let frame = 1; frame <= ${FRAMES}; frame++) {
      scroller.scrollTop = (range / 2 + frame * ${step}) % range;
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  })()`);
}

await using service = await startTripline({ flows });
await using browser = await launchChromium();
await addAdministrator(service);
const page = await openConsole(browser, service);
const rows: Record<string, Record<string, number>> = {};

async function measure(name: string, path: string, selector: string, loadedText: string): Promise<void> {
  const began = performance.now();
  await page.goto(path);
  await page.locator(selector).getByText(loadedText).first().waitFor();
  const openMs = performance.now() - began;
  for (const [how, step] of Object.entries({ wheel: `${WHEEL_PIXELS}`, "scroll bar": `range / ${FRAMES}` })) {
    const times = await frameTimes(page, selector, step);
    rows[`${name}, ${how}`] = {
      "open ms": openMs,
      "median frame ms": median(times),
      "p95 frame ms": percentile(times, 95),
    };
  }
}

for (const count of [Math.ceil(lines / 100), lines]) {
  const { id } = await ask<{ id: string }>(service, "POST /executions/bench/chatty?wait=true", { lines: count });
  await measure(`${count} lines`, `/executions/${id}/logs`, ".log", `Copied row ${count}`);
}
await measure("a year of windows", "/windows/bench/year/window", ".window-grid", daysAgo(1));

const baseline = Object.values(rows)[0]?.["p95 frame ms"] ?? Number.NaN;
for (const row of Object.values(rows)) row["p95 / baseline"] = (row["p95 frame ms"] as number) / baseline;
printTable(rows);
