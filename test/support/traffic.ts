import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";

export const HOOK = { id: "hook", type: "core.trigger.Webhook", key: "a-key-for-tests-0123456789" };

export const hookPath = (flowId: string) => `/executions/webhook/test/${flowId}/${HOOK.key}`;

/** A task that tells the server at `url` who runs it, and `what` for. */
export function report(url: string, what = "{{ trigger.body.n }}") {
  const body = `{"what": "${what}", "execution": "{{ execution.id }}", "taskRun": "{{ taskrun.id }}", "node": "{{ envs.node ?? '' }}"}`;
  return { id: "report", type: "core.http.Request", uri: `${url}/{{ flow.id }}`, method: "POST", body };
}

/** Writes flows of the namespace `test` into `flows` below this folder. */
export async function writeFlows(folder: string, flows: { id: string; [key: string]: unknown }[]) {
  await mkdir(join(folder, "flows"), { recursive: true });
  for (const flow of flows) {
    const file = join(folder, "flows", `${flow.id}.yaml`);
    await writeFile(`${file}.tmp`, stringify({ namespace: "test", ...flow }));
    await rename(`${file}.tmp`, file);
  }
}

/** Calls `act` with 0, 1, 2... in a few lanes. `stop` waits for the calls in hand and gives their number. */
export function keepDoing(act: (n: number) => Promise<unknown>, { lanes = 4, restMs = 50 } = {}) {
  let next = 0;
  let stopped = false;
  const running = Array.from({ length: lanes }, async () => {
    while (!stopped) {
      await act(next++);
      await sleep(restMs);
    }
  });
  onTestFinished(() => {
    stopped = true;
  });
  return {
    get begun() {
      return next;
    },
    async stop() {
      stopped = true;
      await Promise.all(running);
      return next;
    },
  };
}

/** Gives the id of the execution that the webhook was acknowledged with, or undefined if it was not. */
export async function tryWebhook(url: string, flowId: string, n: number, headers = {}): Promise<string | undefined> {
  try {
    const response = await fetch(`${url}/api/v1${hookPath(flowId)}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify({ n }),
      signal: AbortSignal.timeout(2000),
    });
    const { id } = await response.json();
    return response.ok ? id : undefined;
  } catch {
    return undefined;
  }
}

/** As a careful sender behind a load balancer does it: the same key again, to the next address, until it is taken. */
export async function deliverWebhook(addresses: () => string[], flowId: string, n: number): Promise<string> {
  for (let tries = 0; tries < 1500; tries++) {
    const urls = addresses();
    const id = await tryWebhook(urls[(n + tries) % urls.length], flowId, n, { "idempotency-key": `${n}` });
    if (id) return id;
    await sleep(50);
  }
  throw new Error(`Event ${n} was never acknowledged.`);
}
