// `tripline validate` of a folder of flows, beside a process that only parses the same files with `yaml`.
// Target: at most 3x. Usage: npx tsx bench/validate.ts [FLOWS]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { createCatalogue } from "../src/app/catalogue/index.ts";
import { kindOf } from "../src/flow/kinds.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { triplineBin } from "./support/service.ts";

const ROUNDS = 5;
const count = sizeArgument(1000);

const PARSE_ONLY = `
  import { readdirSync, readFileSync } from "node:fs";
  import { parse } from "yaml";
  for (const name of readdirSync(process.argv[1])) parse(readFileSync(process.argv[1] + "/" + name, "utf8"));`;

/** Each flow has two inputs, a trigger and five tasks, taken in turn from the examples of every type. */
function writeFlows(folder: string): void {
  const examplesOf = (kind: string): object[] =>
    [...createCatalogue().values()]
      .filter((definition) => kindOf(definition) === kind)
      .flatMap(({ type, examples }) => examples.map(({ config }) => ({ type: `io.kestra.plugin.${type}`, ...config })));
  const holdsIds = (task: object): boolean => JSON.stringify(task).includes('"id":');
  const plainTasks = examplesOf("task").filter((task) => !holdsIds(task));
  // One in each flow, since their children's ids may clash.
  const containers = examplesOf("task").filter(holdsIds);
  const triggers = examplesOf("trigger");
  const inputs = [
    { id: "day", type: "DATE", defaults: "2027-01-01" },
    { id: "region", type: "SELECT", values: ["north", "south"], defaults: "north" },
  ];
  for (let number = 0; number < count; number++) {
    const flow = {
      id: `flow_${number}`,
      namespace: "bench",
      inputs,
      triggers: [{ id: "start", ...triggers[number % triggers.length] }],
      tasks: [
        ...[0, 1, 2, 3].map((index) => ({
          id: `task_${index}`,
          ...plainTasks[(number * 4 + index) % plainTasks.length],
        })),
        { id: "container", ...containers[number % containers.length] },
      ],
    };
    const text = stringify(flow, { aliasDuplicateObjects: false });
    writeFileSync(join(folder, `${flow.id}.yaml`), text);
  }
}

function millisecondsOf(args: string[]): number {
  const began = performance.now();
  execFileSync(process.execPath, args, { encoding: "utf8", maxBuffer: Infinity });
  return performance.now() - began;
}

const folder = mkdtempSync(join(tmpdir(), "tripline-bench-"));
try {
  writeFlows(folder);
  const rounds = Array.from({ length: ROUNDS }, () => ({
    yaml: millisecondsOf(["--input-type=module", "--eval", PARSE_ONLY, folder]),
    validate: millisecondsOf([triplineBin, "validate", folder]),
  }));
  const yaml = median(rounds.map((round) => round.yaml));
  const validate = median(rounds.map((round) => round.validate));
  printTable({
    [`${count} flows`]: { "yaml, ms": yaml, "validate, ms": validate, "ratio (at most 3)": validate / yaml },
  });
} finally {
  rmSync(folder, { recursive: true });
}
