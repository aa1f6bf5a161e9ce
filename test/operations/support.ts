import { stringify } from "yaml";
import type { Role } from "../../src/model/roles.ts";
import type { TestApi } from "../support/http.ts";

export const HOOK = "/executions/webhook/test/flow/long-random-key";

export const webhook = (keys: object = {}) => ({
  id: "hook",
  type: "core.trigger.Webhook",
  key: "long-random-key",
  ...keys,
});
export const returning = (format: string, id = "say") => ({ id, type: "core.debug.Return", format });
export const logging = (message: unknown, id = "log", keys: object = {}) => ({
  id,
  type: "core.log.Log",
  message,
  ...keys,
});
export const failing = (id = "fail", keys: object = {}) => ({ id, type: "core.execution.Fail", ...keys });
export const probing = (id: string, keys: object = {}) => ({ id, type: "test.Probe", value: id, ...keys });

export const yamlOf = (flow: object = {}) =>
  stringify({ id: "made", namespace: "test", tasks: [returning("ok")], ...flow });

export const idsOf = (page: { results: { id: string }[] }) => page.results.map(({ id }) => id);

export async function tokenFor(api: TestApi, role: Role): Promise<string> {
  return (await api.ok("POST /tokens", { json: { name: role, role } })).token;
}

/** The data of each server-sent event, as they come. */
export async function* eventsOf(response: Response) {
  let text = "";
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const blocks = (text + chunk).split("\n\n");
    text = blocks.pop() ?? "";
    for (const block of blocks)
      if (block.includes("data: ")) yield JSON.parse(block.slice(block.indexOf("data: ") + 6));
  }
}
