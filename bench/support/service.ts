import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { freePort } from "../../test/support/servers/free-port.ts";
import { startProgram } from "./process.ts";

/** The built command. `npm run build` makes it; TRIPLINE_BENCH_BIN names another build. */
export const triplineBin: string = process.env.TRIPLINE_BENCH_BIN ?? "dist/tripline.js";

export const TOKEN = "bench-token-0123456789abcdef0123456789";
export const HOOK_KEY = "bench-key";

export interface BenchFlow {
  id: string;
  [key: string]: unknown;
}

export interface BenchService extends AsyncDisposable {
  pid: number;
  url: string;
  folder: string;
  /** From spawning to ready. */
  startMs: number;
  /** Of a flow whose trigger is `webhook()`. */
  hookUrl(flowId: string): string;
  /** Calls a route below /api/v1 with the token. */
  api(path: string, init?: RequestInit): Promise<Response>;
}

export interface BenchOptions {
  /** In the namespace `bench`. */
  flows: BenchFlow[];
  flags?: string[];
  env?: NodeJS.ProcessEnv;
  /** For Node itself. */
  nodeFlags?: string[];
  /** Holds `flows` and `data`, and is then left in place. By default a new one is made and removed. */
  folder?: string;
}

/** `tripline serve` with default settings, as a process of its own. TRIPLINE_BENCH_NODE_FLAGS can add a profiler. */
export async function startTripline({ flows, flags = [], env, ...given }: BenchOptions): Promise<BenchService> {
  const folder = given.folder ?? (await mkdtemp(join(tmpdir(), "tripline-bench-")));
  await mkdir(join(folder, "flows"), { recursive: true });
  for (const flow of flows)
    await writeFile(join(folder, "flows", `${flow.id}.yaml`), stringify({ namespace: "bench", ...flow }));

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const nodeFlags = [...(given.nodeFlags ?? []), ...(process.env.TRIPLINE_BENCH_NODE_FLAGS?.split(" ") ?? [])];
  const serve = [
    "serve",
    "--flows",
    join(folder, "flows"),
    "--data",
    join(folder, "data"),
    "--port",
    `${port}`,
    ...flags,
  ];
  const began = performance.now();
  const isReady = async (): Promise<boolean> => (await fetch(`${url}/readyz`)).ok;
  const program = await startProgram(process.execPath, [...nodeFlags, triplineBin, ...serve], isReady, {
    TRIPLINE_TOKEN: TOKEN,
    ...env,
  });
  return {
    pid: program.pid,
    url,
    folder,
    startMs: performance.now() - began,
    hookUrl: (flowId) => `${url}/api/v1/executions/webhook/bench/${flowId}/${HOOK_KEY}`,
    api: (path, init) =>
      fetch(`${url}/api/v1${path}`, { ...init, headers: { authorization: `Bearer ${TOKEN}`, ...init?.headers } }),
    async [Symbol.asyncDispose]() {
      await program[Symbol.asyncDispose]();
      if (!given.folder) await rm(folder, { recursive: true, force: true });
    },
  };
}

export function webhook(keys: object = {}): object {
  return { id: "hook", type: "core.trigger.Webhook", key: HOOK_KEY, ...keys };
}

/** The relay: a webhook and two tasks, the second a POST to the sink. `keys` are laid over the flow's own. */
export function relayFlow(sinkUrl: string, keys: Partial<BenchFlow> = {}): BenchFlow {
  const format = "{{ trigger.body.user.name }} sent {{ trigger.body.type }} number {{ trigger.body.n }}";
  const body = '{"n": {{ trigger.body.n }}, "sentAt": {{ trigger.body.sentAt }}}';
  const tasks = [
    { id: "describe", type: "core.debug.Return", format },
    { id: "forward", type: "core.http.Request", uri: sinkUrl, method: "POST", body },
  ];
  return { id: "relay", triggers: [webhook()], tasks, ...keys };
}
