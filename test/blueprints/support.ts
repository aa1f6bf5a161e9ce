import { readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import type { Clock } from "../../src/model/clock.ts";
import { type ReceivedRequest, startHttpServer } from "../support/http-server.ts";
import { startService } from "../support/service.ts";

export const SIGNING_SECRET = "a-signing-secret";

interface Surroundings {
  env?: Record<string, string>;
  clock?: Clock;
  /** By type: the keys that point it at a server on loopback. Nothing else in a blueprint is changed. */
  connections?: Record<string, object>;
  /** What the user's API answers. */
  reply?(request: ReceivedRequest): string;
}

/** Deploys the blueprints beside a server that plays the user's API and Slack. */
export async function serve(ids: string | string[], { env, clock, connections = {}, reply }: Surroundings = {}) {
  const api = await startHttpServer((response, request) => response.end(reply?.(request) ?? "ok"));
  const service = await startService({
    clock,
    env: {
      ENV_API_URL: api.url,
      TRIPLINE_SECRET_SLACK_URL: `${api.url}/slack`,
      TRIPLINE_SECRET_HOOK_KEY: "key",
      TRIPLINE_SECRET_STRIPE_SIGNING_SECRET: SIGNING_SECRET,
      TRIPLINE_SECRET_GITHUB_WEBHOOK_SECRET: SIGNING_SECRET,
      ...env,
    },
  });
  onTestFinished(() => service.stop());
  for (const id of [ids].flat()) {
    const flow = parse(readFileSync(`flows/blueprints/${id}.yaml`, "utf8"));
    const added = Object.entries(connections).map(([type, values]) => ({ type, values }));
    await service.deploy(stringify({ ...flow, pluginDefaults: [...(flow.pluginDefaults ?? []), ...added] }));
  }
  await service.idle();

  const flow = `blueprints/${[ids].flat().at(-1)}`;
  const sentTo = (path: string) => api.requests.filter(({ url }) => url.startsWith(path));
  const bodies = (path: string) => sentTo(path).map(({ body }) => JSON.parse(body));
  return {
    service,
    sentTo,
    bodies,
    slack: () => bodies("/slack").map(({ text }) => text),
    push: (body: unknown, options = {}) => service.push(body, { flow, ...options }),
    succeeds: (count = 1) => expect.poll(() => service.states(flow)).toEqual(Array(count).fill("SUCCESS")),
  };
}
