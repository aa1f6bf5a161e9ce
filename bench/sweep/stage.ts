import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { freePort } from "../../test/support/servers/free-port.ts";
import { freshDatabase } from "../../test/support/servers/postgres.ts";
import { HISTORY_FLOWS, writeHistory } from "../support/history.ts";
import { type BenchDatabase, startBenchDatabase } from "../support/postgres.ts";
import { type BenchFlow, type BenchService, startTripline, TOKEN, webhook } from "../support/service.ts";
import { exactCpuMs } from "../support/usage.ts";
import { type Bare, startBare } from "./bare.ts";
import type { Figures } from "./case.ts";
import { bystanders, freshName, type Payload, payloadOf, step, tempFolder } from "./data.ts";
import { type Given, requestFor } from "./requests.ts";
import { Scope } from "./scope.ts";
import type { Size } from "./sizes.ts";

export interface Store {
  name: string;
  start?(): Promise<BenchDatabase>;
}

export const STORES: Store[] = [{ name: "sqlite" }, { name: "postgres", start: () => startBenchDatabase() }];

export interface FlowName {
  namespace: string;
  flowId: string;
}

const PATIENCE_MS = 30_000;

/** A service of one size on one store, with whatever its cases have set up. */
export class Stage extends Scope {
  service!: BenchService;
  bare!: Bare;
  folder = "";
  /** Those that name the store. */
  flags: string[] = [];
  private database: BenchDatabase | undefined;
  private probePort = 0;

  private constructor(
    readonly run: Scope,
    readonly size: Size,
  ) {
    super();
  }

  static async open(run: Scope, store: Store, size: Size): Promise<Stage> {
    const stage = new Stage(run, size);
    stage.bare = await run.once(startBare);
    stage.folder = stage.own(await tempFolder()).path;
    stage.database = store.start && (await run.once(store.start));
    const { url, flags } = await stage.newStore(stage.folder);
    stage.flags = flags;
    stage.probePort = await freePort();
    stage.own({ [Symbol.asyncDispose]: () => stage.stop() });

    // The first start makes the tables.
    await stage.start(HISTORY_FLOWS.map((id) => ({ id, triggers: [webhook()], tasks: [step("say")] })));
    await stage.stop();
    await writeHistory(size.history, join(stage.folder, "data"), url);
    await stage.start(bystanders(size.flows));
    await stage.quiet();
    return stage;
  }

  /** An empty one of this stage's kind. */
  async newStore(folder: string): Promise<{ url?: string; flags: string[] }> {
    if (!this.database) return { flags: [] };
    const { url } = this.own(await freshDatabase(this.database));
    return { url, flags: ["--database", url, "--storage", `${folder}/files`] };
  }

  async start(flows: BenchFlow[] = []): Promise<void> {
    const env = { STALL_PROBE_PORT: String(this.probePort), AWS_EC2_METADATA_DISABLED: "true" };
    const nodeFlags = ["--import", resolve("bench/support/stall-probe.mjs")];
    this.service = await startTripline({ flows, flags: this.flags, folder: this.folder, env, nodeFlags });
  }

  async stop(): Promise<void> {
    await this.service[Symbol.asyncDispose]();
  }

  get payload(): Payload {
    return payloadOf(this.size.bytes);
  }

  /** Gives the answer's bytes. Throws on any status but a 2xx or `refusal`. */
  async send({ path, ...request }: RequestInit & { path: string }, refusal?: number): Promise<Buffer> {
    const headers = { authorization: `Bearer ${TOKEN}`, ...request.headers };
    const response = await fetch(this.service.url + path, { ...request, headers });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (!response.ok && response.status !== refusal) throw new Error(`${path}: ${response.status} ${bytes}`);
    return bytes;
  }

  async call<Answer = { id: string }>(operationId: string, given: Given = {}): Promise<Answer> {
    return JSON.parse((await this.send(requestFor(operationId, given))).toString() || "null");
  }

  /** Saves a flow under a new name. */
  async deploy(flow: object): Promise<FlowName> {
    const name = { namespace: "sweep", flowId: freshName() };
    await this.call("flows.create", { body: sourceOf(name, flow) });
    return name;
  }

  async until(what: string, holds: () => Promise<boolean>): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    while (!(await holds())) {
      if (performance.now() > deadline) throw new Error(`Waited in vain until ${what}.`);
      await sleep(5);
    }
  }

  /** Waits for what the service still does in the background, which would count against the next case. */
  quiet(): Promise<void> {
    return this.until("the service is quiet", async () => {
      const before = exactCpuMs(this.service.pid);
      await sleep(100);
      return exactCpuMs(this.service.pid) - before < 10;
    });
  }

  /** The result gives what the service has spent since. */
  async watchCost(): Promise<() => Promise<Pick<Figures, "cpuMs" | "stallMs">>> {
    // By process, since the database's come and go.
    const cpuMs = (): Map<number, number> =>
      new Map([this.service.pid, ...(this.database?.pids() ?? [])].map((pid) => [pid, exactCpuMs(pid)]));
    // A case that starts the service finds none to ask.
    const stallMs = (): Promise<number> =>
      fetch(`http://127.0.0.1:${this.probePort}`).then(
        async (response) => Number(await response.text()),
        () => 0,
      );
    await stallMs();
    const before = cpuMs();
    return async () => {
      const spent = Array.from(cpuMs(), ([pid, ms]) => Math.max(0, ms - (before.get(pid) ?? 0)));
      return { cpuMs: spent.reduce((sum, ms) => sum + ms), stallMs: await stallMs() };
    };
  }
}

export function sourceOf({ namespace, flowId }: FlowName, flow: object): string {
  return stringify({ id: flowId, namespace, ...flow }, { aliasDuplicateObjects: false });
}
