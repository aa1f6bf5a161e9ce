import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { startService as start } from "../../src/app/service.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../src/app/settings.ts";
import { startManualRun } from "../../src/intake/starts.ts";
import type { Clock } from "../../src/model/clock.ts";
import { parseJson } from "../../src/model/json.ts";
import { isFinal } from "../../src/model/states.ts";
import type { Service } from "../../src/operations/service.ts";
import type { AnyDefinition } from "../../src/plugin/catalogue.ts";
import { findExecution, readJournal, taskRunsOf, wholeLog } from "../../src/store/queries/executions.ts";
import { findTrigger } from "../../src/store/queries/triggers.ts";
import type { EventRow, ExecutionRow } from "../../src/store/schema.ts";
import { scratchFolder } from "./scratch.ts";
import type { TestStore } from "./stores.ts";

export { stores } from "./stores.ts";

export interface TestServiceOptions {
  store?: TestStore;
  clock?: Clock;
  env?: Record<string, string>;
  plugins?: AnyDefinition[];
  settings?: Partial<Settings>;
}

/** YAML, or an object in which `id` defaults to "flow", `namespace` to "test" and `tasks` to one that does nothing. */
export type FlowSource = string | Record<string, unknown>;

const DEFAULT_FLOW = {
  id: "flow",
  namespace: "test",
  tasks: [{ id: "noop", type: "core.debug.Return", format: "ok" }],
};
const DEFAULT_KEY = "test/flow";

const parsed = (json: string | null): any => (json === null ? undefined : parseJson(json));

/** The real service in this process, on a store of its own. Flows are named `namespace/id`, "test/flow" by default. */
export class TestService {
  service!: Service;
  /** What the service itself logged at warn and error level. */
  readonly complaints: { message: string; [field: string]: unknown }[] = [];

  constructor(
    readonly settings: Settings & { flows: string },
    readonly options: TestServiceOptions,
  ) {}

  async start() {
    const complain = (fields: object, message: string) => {
      this.complaints.push({ message, ...fields });
      if ("err" in fields) console.error(message, fields);
    };
    const logger = { debug() {}, info() {}, warn: complain, error: complain };
    const { clock, env = {}, plugins } = this.options;
    this.service = await start({ settings: this.settings, logger, clock, env, plugins });
    return this;
  }

  /** Gives running tasks no time, so they are cut short and run again after `start`, much as after a crash. */
  stop() {
    return this.service.stop();
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }

  /** Writes a file into the flows folder and has it read. */
  async write(path: string, content: string) {
    const file = join(this.settings.flows, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(`${file}.tmp`, content);
    await rename(`${file}.tmp`, file);
    await this.service.flows.refresh();
  }

  /** Adds or revises flows, and fails the test if one does not load. */
  async deploy(...flows: FlowSource[]) {
    for (const flow of flows) {
      const source = typeof flow === "string" ? flow : stringify({ ...DEFAULT_FLOW, ...flow });
      await this.write(`${/^id: *["']?([\w.-]+)/m.exec(source)?.[1]}.yaml`, source);
    }
    const problems = this.service.flows.problems().flatMap((file) => file.problems);
    expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  }

  async undeploy(id = "flow") {
    await rm(join(this.settings.flows, `${id}.yaml`));
    await this.service.flows.refresh();
  }

  /** Starts a manual run and gives its id. */
  async begin(inputs?: Record<string, any>, key = DEFAULT_KEY) {
    const flow = this.service.flows.current(key);
    if (!flow) throw new Error(`There is no flow ${key}.`);
    const { executionId } = await startManualRun(this.service, { flow, particulars: inputs && { inputs } });
    return executionId as string;
  }

  /** Runs a flow by hand to its end. */
  async run(inputs?: Record<string, any>, key = DEFAULT_KEY) {
    return this.finished(await this.begin(inputs, key));
  }

  /** Pushes a request to a trigger, past the HTTP layer. A body that is not text or bytes is sent as JSON. */
  async push(
    body: unknown = "",
    { flow = DEFAULT_KEY, key = "key", method = "POST", headers = {}, query = {} }: Record<string, any> = {},
  ) {
    const bytes = Buffer.from(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const lists = (values: object) =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, [value].flat()]));
    const lowered = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
    const request = { method, headers: lists(lowered), query: lists(query), body: async () => bytes, hold() {} };
    const reply = await this.service.intake.push({ flow, key, request });
    return { ...reply, json: () => parsed(reply.body ?? null) };
  }

  async kill(id: string) {
    const { flow } = await this.execution(id);
    return this.service.store.commit({ kind: "stop", flow, id, state: "KILLED", reason: "A test killed it." });
  }

  /** An execution with its task runs and log. `task(id)` is that task's last run. */
  async execution(id: string) {
    const { read } = this.service.store;
    const row = await findExecution(read, id);
    if (!row) throw new Error(`There is no execution ${id}.`);
    const taskRuns = taskRunsOf(await readJournal(read, row));
    const logs = [];
    for await (const line of wholeLog(read, id)) logs.push(line);
    return {
      ...row,
      ...parsed(row.particulars),
      outputs: parsed(row.outputs),
      taskRuns,
      task: (taskId: string) => taskRuns.findLast((taskRun) => taskRun.taskId === taskId),
      logs,
      messages: logs.map(({ message }) => message),
    };
  }

  async finished(id: string) {
    const ended = async () => {
      const row = await findExecution(this.service.store.read, id);
      return row !== undefined && isFinal(row.state) && row.endedAt !== null;
    };
    await expect.poll(ended, { interval: 10 }).toBe(true);
    return this.execution(id);
  }

  /** Oldest first; of every flow unless one is named. */
  async executions(flow?: string) {
    const rows = await this.query<ExecutionRow>("SELECT * FROM executions ORDER BY id");
    return rows.filter((row) => flow === undefined || row.flow === flow);
  }

  async states(flow?: string) {
    return (await this.executions(flow)).map(({ state }) => state);
  }

  async events(flow?: string) {
    const rows = await this.query<EventRow>("SELECT * FROM events ORDER BY id");
    return rows
      .filter((row) => flow === undefined || row.flow === flow)
      .map((row) => ({ ...row, data: parsed(row.data) }));
  }

  trigger(triggerId: string, flow = DEFAULT_KEY) {
    return findTrigger(this.service.store.read, { flow, triggerId });
  }

  query<Row = any>(sql: string) {
    return this.service.store.read.query<Row>(sql);
  }

  /** Resolves when all that is due has been done. It does not wait for a poll that is under way. */
  async idle() {
    const { jobs } = this.service;
    const quiet = () => jobs.idle && [...jobs.runningJobs()].every(({ claimed }) => claimed.kind === "source");
    const staysQuiet = async () => {
      if (!quiet()) return false;
      await new Promise((resolve) => setTimeout(resolve, 5));
      return quiet();
    };
    await expect.poll(staysQuiet, { interval: 5 }).toBe(true);
  }
}

export async function startService(options: TestServiceOptions = {}): Promise<TestService> {
  const folder = scratchFolder();
  const flows = join(folder, "flows");
  await mkdir(flows);
  const own = { data: join(folder, "data"), drainTimeout: 0, diskReserve: 0, ...(await options.store?.create()) };
  return new TestService(
    { ...DEFAULT_SETTINGS, ...own, flows, ...options.settings } as TestService["settings"],
    options,
  ).start();
}
