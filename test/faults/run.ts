// One seeded run: events from every source, faults meanwhile, and then the checker. See docs/guarantees.md.
import { chmod, rm } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder } from "../support/servers/daemon.ts";
import { freePort } from "../support/servers/free-port.ts";
import { Api } from "./api.ts";
import { check, type Finding } from "./checker/check.ts";
import { type Counts, countsOf } from "./checker/counts.ts";
import { Records } from "./checker/records.ts";
import { FlowFolder } from "./flows.ts";
import { faultKinds, type World } from "./kinds.ts";
import { install, NODE_COUNTS, type StoreName } from "./machine/installation.ts";
import { planFaults } from "./plan.ts";
import { startSink } from "./sink.ts";
import { SOURCES, type SourceName } from "./sources/index.ts";
import { Ledger } from "./sources/ledger.ts";
import { hostileTexts } from "./sources/texts.ts";
import { noteSlots, slotText } from "./sources/time.ts";
import { type StormOptions, storm } from "./storm.ts";
import { until } from "./until.ts";

export interface RunOptions extends StormOptions {
  /** The built `tripline.js`. */
  cli: string;
  store: StoreName;
  /** One of each kind, by default. */
  faults?: number;
  seed: number;
  /** All, by default. */
  sources?: SourceName[];
  kinds?: string[];
  /** How long to wait, once the faults are over, for events that have yet to reach the sink. */
  patienceMs?: number;
}

export interface RunResult extends Counts {
  findings: Finding[];
  /** Why there were no disk faults, if so. */
  skipped?: string;
  /** With the records and the nodes' logs. It is left in place if there are findings. */
  folder: string;
}

export async function runFaults(options: RunOptions): Promise<RunResult> {
  const folder = await scratchFolder("faults");
  // PostgreSQL runs as another user.
  await chmod(folder, 0o755);
  using records = new Records(join(folder, "records.db"));
  const skipped = await exercise(options, folder, records);
  const findings = check(records);
  if (findings.length === 0) await rm(folder, { recursive: true });
  return { ...countsOf(records), findings, skipped, folder };
}

async function exercise(options: RunOptions, folder: string, records: Records): Promise<string | undefined> {
  await using cleanup = new AsyncDisposableStack();
  const ledger = new Ledger(records, await hostileTexts(options.seed));
  const launchedAt = Math.floor(Date.now() / 1000);
  const world = await setUp(options, folder, ledger, cleanup);
  const { sources, api, clock, members } = world;
  const timed = sources.filter(({ sender }) => !sender);

  await allReady(world);
  for (const source of timed) {
    const { lastSuccess } = await api.expectHealth(source, "OK");
    if (Date.parse(lastSuccess) < Date.now()) throw new Error("The service does not go by the run's clock.");
  }
  const firstDue = clock.latest + 1;

  const kinds = faultKinds(world).filter(({ name }) => options.kinds?.includes(name) ?? true);
  const plan = await planFaults(kinds, options.faults ?? kinds.length, members.length, options.seed);
  await storm(world, ledger, plan, options);

  const lastDue = clock.latest + 1;
  for (const source of timed) ledger.awaited.add(slotText(source, lastDue));
  clock.catchUp();
  await settle(world, ledger, options.patienceMs);
  for (const source of timed) {
    noteSlots(ledger, source, { from: firstDue, to: lastDue }, { from: launchedAt, to: clock.latest });
  }
  await Promise.all(sources.map((source) => api.recordHistory(source)));
  return world.disk.cannotFill;
}

async function setUp(
  options: RunOptions,
  folder: string,
  ledger: Ledger,
  cleanup: AsyncDisposableStack,
): Promise<World> {
  const { records } = ledger;
  const ports = await Promise.all(Array.from({ length: NODE_COUNTS[options.store] }, freePort));
  const nodeUrls = ports.map((port) => `http://127.0.0.1:${port}`);
  const names = options.sources ?? (Object.keys(SOURCES) as SourceName[]);
  const sources = await Promise.all(names.map((name) => SOURCES[name]({ ledger, cleanup, nodeUrls })));
  cleanup.defer(() => {
    ledger.isClosed = true;
  });

  const sink = cleanup.use(await startSink(records));
  sink.calls.on("call", ({ task, text }) => task === "last" && ledger.awaited.delete(text));
  const flows = new FlowFolder(join(folder, "flows"), sink.url);
  for (const source of sources) flows.write(source);
  const installation = await install({ ...options, folder, ports, records }, cleanup);
  return { ...installation, sources, sink, flows, api: new Api(nodeUrls, records) };
}

async function allReady({ members }: World): Promise<void> {
  for (const { node } of members) {
    if (!(await until(() => node.isReady()))) throw new Error(`${node.name} does not become ready. See its log.`);
  }
}

/** Lets the work end, so that the history holds still. What fails to end in time is for the checker to name. */
async function settle(world: World, ledger: Ledger, patienceMs?: number): Promise<void> {
  const { sources, api } = world;
  await allReady(world);
  await until(() => ledger.unsent === 0);
  await until(() => ledger.awaited.size === 0, patienceMs);
  for (const source of sources) await api.expectHealth(source, "OK");
  for (const source of sources) await api.pause(source);
  await until(() => api.isIdle(), patienceMs);
}
