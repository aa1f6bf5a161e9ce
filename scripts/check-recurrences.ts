// Holds the Schedule trigger against a file of recurrences: `npx tsx scripts/check-recurrences.ts FILE`.
// Each line is JSON with a `name`, a `recurrence`, the present moment as `after`, and up to five firings as `next`.
import { readFileSync } from "node:fs";
import { schedule } from "../src/triggers/time/schedule.ts";

const FIRINGS = 5;

const [file] = process.argv.slice(2);
if (!file) throw new Error("Give the path of a file of recurrences.");

const lines = readFileSync(file, "utf8")
  .split("\n")
  .map((line) => line.trim())
  .filter(Boolean);
let wrong = 0;

for (const line of lines) {
  const { name, recurrence, after, next } = JSON.parse(line);
  const timetable = schedule.timetable?.(schedule.config.parse({ recurrence }));
  const found: string[] = [];
  let slot = timetable?.slots.after(Date.parse(after));
  for (; slot !== undefined && found.length < FIRINGS; slot = timetable?.slots.after(slot)) {
    found.push(new Date(slot).toISOString());
  }
  const expected = next.map((time: string) => new Date(time).toISOString());
  if (found.join() === expected.join()) continue;
  wrong++;
  console.log(`${name}\n  expected ${expected.join(" ")}\n  found    ${found.join(" ")}`);
}

console.log(`${lines.length - wrong} of ${lines.length} hold.`);
process.exitCode = wrong > 0 || lines.length === 0 ? 1 : 0;
