import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

export const MiB = 1024 * 1024;

/** What Node takes in a container of 512 MiB. */
const HEAP_MIB = 256;

export const hook = (keys = {}) => [{ id: "hook", type: "core.trigger.Webhook", key: "key", ...keys }];
export const returning = (format: string) => [{ id: "give", type: "core.debug.Return", format }];

/** The built service with its default limits and a small heap, which it must not outgrow. Flows go by their ids. */
export async function serveCapped(flows: Record<string, object>, flags: string[] = []) {
  const cwd = scratchFolder();
  await mkdir(join(cwd, "flows"));
  for (const [id, flow] of Object.entries(flows)) {
    const whole = { id, namespace: "test", triggers: hook(), tasks: returning("ok"), ...flow };
    await writeFile(join(cwd, "flows", `${id}.yaml`), stringify(whole));
  }
  const serving = await spawnServe(flags, { cwd, env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` } });
  const { api, child, output } = serving;

  /** Fails at once, and with the reason, if the process has died. */
  async function until(holds: () => Promise<boolean>) {
    await expect.poll(async () => child.signalCode !== null || (await holds()), { interval: 50 }).toBe(true);
    expect(child.signalCode, output.stderr).toBeNull();
  }

  const count = async (flowId: string, state: string): Promise<number> =>
    (await api.ok(`GET /executions?brief=true&namespace=test&flowId=${flowId}&state=${state}`)).total;

  const push = (flowId: string, body: BodyInit = "", headers = {}) =>
    api.ask(`POST ${hookPath(flowId)}`, { body, headers, token: null });

  return {
    ...serving,
    push,
    count,
    untilCount: (flowId: string, state: string, wanted: number) =>
      until(async () => (await count(flowId, state)) >= wanted),

    /** Runs a flow to its end, and gives its state and the messages of its log. */
    async run(flowId: string, body: unknown = "") {
      const { id } = (await push(flowId, JSON.stringify(body))).body;
      let state = "";
      await until(async () => {
        const { results } = await api.ok(`GET /executions?brief=true&namespace=test&flowId=${flowId}&size=1000`);
        state = results.find((each: { id: string }) => each.id === id).state.current;
        return state === "SUCCESS" || state === "FAILED";
      });
      const log: { message: string }[] = await api.ok(`GET /logs/${id}`);
      return { state, messages: log.map(({ message }) => message) };
    },
  };
}

export const hookPath = (flowId: string) => `/executions/webhook/test/${flowId}/key`;
