// Nothing lost under faults: `npx tsx bench/faults.ts [sqlite|postgres] [EVENTS] [FAULTS] [SEED]`.
import { buildService } from "../test/faults/builds.ts";
import { runFaults } from "../test/faults/run.ts";

const [store = "sqlite", ...numbers] = process.argv.slice(2);
const [events = 1_000_000, faults = 500, seed = 1] = numbers.map(Number);
if ((store !== "sqlite" && store !== "postgres") || ![events, faults, seed].every(Number.isInteger)) {
  throw new Error("Usage: npx tsx bench/faults.ts [sqlite|postgres] [EVENTS] [FAULTS] [SEED]");
}

const minutes = (): string => (performance.now() / 60_000).toFixed(1);

function onRound(number: number): void {
  if (number % 50 === 0) console.log(`Fault ${number}, after ${minutes()} minutes`);
}

await using build = await buildService();
console.log(`${events} events and ${faults} faults on ${store}, with seed ${seed}`);
const result = await runFaults({ cli: build.cli, store, events, faults, seed, onRound });

console.table(Object.fromEntries(result.sources.map(({ source, ...counts }) => [source, counts])));
console.table(Object.fromEntries(result.faults.map(({ kind, ...counts }) => [kind, counts])));
if (result.skipped) console.log(`The disk was not filled: ${result.skipped}`);
console.log(`It took ${minutes()} minutes.`);

for (const { promise, breach, count, examples } of result.findings) {
  console.log(`BROKEN  ${promise}: ${breach} (${count})`, examples);
}
if (result.findings.length === 0) {
  console.log("Every promise held.");
} else {
  console.log(`The records and the nodes' logs are in ${result.folder}`);
  process.exitCode = 1;
}
