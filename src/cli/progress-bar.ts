import { Duration } from "luxon";
import { remark } from "./output.ts";

const WIDTH = 30;
/** The pace is taken from this much of the recent past, so that a pause or a slow start is soon forgotten. */
const PACE_MS = 60_000;
/** Where the bar cannot be redrawn, as in a log, a new line is written no more often than this. */
const LINE_EVERY_MS = 10_000;

/** A bar with the time left, on standard error. */
export class ProgressBar {
  private samples: { time: number; done: number }[] = [];
  private lastLine = { time: -Infinity, text: "" };

  update(done: number, total: number, note: string, now: number = performance.now()): void {
    const recent = this.samples.findIndex(({ time }) => time > now - PACE_MS);
    // Only changes are kept, and one from before the recent past, so slow work still has a pace.
    this.samples = this.samples.slice(recent < 0 ? -2 : Math.max(0, recent - 2));
    if (this.samples.at(-1)?.done !== done) this.samples.push({ time: now, done });

    const filled = Math.floor(WIDTH * (total === 0 ? 1 : done / total));
    const bar = `[${"#".repeat(filled).padEnd(WIDTH, "-")}] ${done}/${total}`;
    this.draw([bar, this.timeLeft(total - done, now), note].filter(Boolean).join(", "), now, done === total);
  }

  close(): void {
    if (process.stderr.isTTY) process.stderr.write("\n");
  }

  private timeLeft(remaining: number, now: number): string | undefined {
    const [first] = this.samples;
    const advanced = (this.samples.at(-1)?.done ?? 0) - (first?.done ?? 0);
    if (!first || advanced <= 0 || remaining === 0) return undefined;
    const left = Duration.fromMillis((remaining * (now - first.time)) / advanced + 1000);
    return `${left.toFormat("h:mm:ss")} left`;
  }

  private draw(text: string, now: number, isLast: boolean): void {
    const { stderr } = process;
    if (stderr.isTTY) {
      stderr.cursorTo(0);
      stderr.write(text.slice(0, stderr.columns - 1));
      stderr.clearLine(1);
    } else if (text !== this.lastLine.text && (isLast || now - this.lastLine.time >= LINE_EVERY_MS)) {
      this.lastLine = { time: now, text };
      remark(text);
    }
  }
}
