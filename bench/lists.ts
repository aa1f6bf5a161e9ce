// The overview and each list's first page must cost about the same with a long history as with a short one:
// `npx tsx bench/lists.ts [EXECUTIONS] [sqlite|postgres]`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freshDatabase, startPostgres } from "../test/support/servers/postgres.ts";
import { HISTORY_FLOWS, writeHistory } from "./support/history.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, startTripline, webhook } from "./support/service.ts";

const SHORT = 10_000;
const ROUNDS = 15;
const long = sizeArgument(1_000_000);
const stores = process.argv[3] ? [process.argv[3]] : ["sqlite", "postgres"];

const EXECUTIONS = "/executions/search?brief=true&size=25";
const PAGES = {
  "overview, 24h": "/overview",
  "overview, 30d": "/overview?range=30d",
  "overview of a flow": "/overview?namespace=bench&flowId=flow1",
  flows: "/flows/search",
  triggers: "/triggers",
  executions: EXECUTIONS,
  "executions in full": "/executions/search?size=25",
  "executions of a flow": `${EXECUTIONS}&namespace=bench&flowId=flow1`,
  "executions that succeeded": `${EXECUTIONS}&state=SUCCESS`,
  "executions that failed": `${EXECUTIONS}&state=FAILED`,
  "executions that run": `${EXECUTIONS}&state=RUNNING`,
  "failures of a flow": `${EXECUTIONS}&namespace=bench&flowId=flow1&state=FAILED`,
  "executions of a day": `${EXECUTIONS}&startDate=${new Date(Date.now() - 86_400_000).toISOString()}`,
  "executions by trigger": `${EXECUTIONS}&triggerId=hook`,
  "executions by a common label": `${EXECUTIONS}&labels=team:data`,
  "executions by a rare label": `${EXECUTIONS}&labels=order:4000`,
  events: "/events?size=25",
  "events of a flow": "/events?size=25&namespace=bench&flowId=flow1",
  "events that were filtered": "/events?size=25&outcome=FILTERED",
  "text, in the last hour": `/events?size=25&q=nowhere&startDate=${new Date(Date.now() - 3_600_000).toISOString()}`,
};

const flows = HISTORY_FLOWS.map((id) => ({
  id,
  triggers: [webhook()],
  tasks: [{ id: "say", type: "core.debug.Return", format: "ok" }],
}));

async function serviceWith(executions: number, folder: string, database?: string): Promise<BenchService> {
  const flags = database ? ["--database", database, "--storage", join(folder, "files")] : [];
  // The first start makes the tables.
  await (await startTripline({ flows, flags, folder }))[Symbol.asyncDispose]();
  await writeHistory(executions, join(folder, "data"), database);
  return startTripline({ flows, flags, folder });
}

async function millisecondsFor(service: BenchService, path: string): Promise<number> {
  const began = performance.now();
  const response = await service.api(path);
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return performance.now() - began;
}

for (const store of stores) {
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  try {
    await using postgres = store === "postgres" ? await startPostgres() : undefined;
    const database = async (): Promise<string | undefined> => postgres && (await freshDatabase(postgres)).url;
    await using few = await serviceWith(SHORT, join(folder, "few"), await database());
    await using many = await serviceWith(long, join(folder, "many"), await database());

    const rows: Record<string, Record<string, number>> = {};
    for (const [name, path] of Object.entries(PAGES)) {
      const times: [number[], number[]] = [[], []];
      const deadline = performance.now() + 2000;
      for (let round = 0; round < ROUNDS && performance.now() < deadline; round++) {
        times[0].push(await millisecondsFor(few, path));
        times[1].push(await millisecondsFor(many, path));
      }
      const [short, longer] = [median(times[0]), median(times[1])];
      rows[name] = { [`ms at ${SHORT}`]: short, [`ms at ${long}`]: longer, ratio: longer / short };
    }
    console.log(store);
    printTable(rows);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
