import { resolve } from "node:path";
import type { Flow, Trigger } from "../flow/compiled.ts";
import { MASK } from "../model/masking.ts";
import type { Service } from "../operations/service.ts";
import { pushKeyOf, pushUrl } from "../operations/triggers/push-url.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

export interface Welcome {
  service: Service;
  settings: Settings;
  url: string;
  setupLink: string | undefined;
}

const shellWord = (text: string): string => (/^[\w./:@%-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** What to try next, for a person at a terminal. It holds a webhook's key, so it is never part of the JSON log. */
export async function welcome({ service, settings, url, setupLink }: Welcome): Promise<string> {
  const flows = service.flows.all().filter(({ disabled }) => !disabled);
  const triggersOf = (type: string): [Flow, Trigger][] =>
    flows.flatMap((flow) =>
      flow.triggers
        .filter(({ definition, disabled }) => definition.type === type && !disabled)
        .map((trigger): [Flow, Trigger] => [flow, trigger]),
    );
  const webhook = await firstOpenWebhook(service, url, triggersOf("core.trigger.Webhook"));
  const folder = triggersOf("fs.local.Trigger")
    .map(([, { given }]) => given.from)
    .find((from) => typeof from === "string" && !from.includes("{{"));
  const tripline = process.env.npm_lifecycle_event ? "npx tripline" : "tripline";
  const data = settings.data === DEFAULT_SETTINGS.data ? "" : ` --data ${shellWord(settings.data)}`;

  const steps = {
    "Write some flows": flows.length === 0 && `${tripline} init ${shellWord(settings.flows ?? "flows")}`,
    "Call a webhook": webhook && `curl -d '{"name": "Ada"}' ${shellWord(webhook)}`,
    "Drop a file": folder && `echo hello > ${shellWord(resolve(String(folder), "first.txt"))}`,
    "See what ran": `${tripline} executions${data}`,
    "Open the web UI": setupLink ? `${setupLink}  (once, to create the administrator)` : url,
  };
  const lines = Object.entries(steps).flatMap(([title, step]) => (step ? [`  ${title.padEnd(18)}${step}`] : []));
  return [
    "",
    `Tripline is serving ${flows.length} ${flows.length === 1 ? "flow" : "flows"} at ${url}`,
    "",
    ...lines,
    "",
  ].join("\n");
}

/** The URL of one whose key is no secret. */
async function firstOpenWebhook(
  service: Service,
  origin: string,
  webhooks: [Flow, Trigger][],
): Promise<string | undefined> {
  for (const [flow, trigger] of webhooks) {
    const key = trigger.config.repeatable ? await pushKeyOf(service, flow, trigger) : undefined;
    const url = key && pushUrl(origin, flow, key, service.surroundings);
    if (url && !url.endsWith(MASK)) return url;
  }
  return undefined;
}
