import { parse, stringify } from "yaml";
import { flowKeys } from "../../src/flow/keys/flow.ts";

type Keys = Record<string, unknown>;

const LOG = { id: "log", type: "core.log.Log", message: "Hello" };
const BUCKET = { type: "aws.s3.Trigger", bucket: "orders" };
const CONTAINER = { type: "azure.storage.blob.Trigger", endpoint: "https://shop.example", container: "orders" };

const isTrigger = ({ type }: Keys) => /trigger/i.test(String(type));

/** The task or trigger that a few keys are shown without. */
function ownerOf(keys: Keys, page: string): Keys {
  if ("commands" in keys) return { type: "scripts.shell.Commands" };
  if (page.endsWith("schedules.md")) return { type: "core.trigger.Schedule" };
  if (page.endsWith("windows.md")) return { type: "core.trigger.TumblingWindow" };
  return page.endsWith("azure.md") ? CONTAINER : BUCKET;
}

function flowKeysOf(fragment: Keys | Keys[], page: string): Keys {
  if (Array.isArray(fragment)) return fragment.some(isTrigger) ? { triggers: fragment } : { tasks: fragment };
  if (Object.keys(fragment).every((key) => key in flowKeys.shape)) return fragment;
  return flowKeysOf([{ id: "shown", ...("type" in fragment ? {} : ownerOf(fragment, page)), ...fragment }], page);
}

/** A whole flow around the part of one that a page shows. */
export function flowAround(text: string, page: string) {
  // A block may show one key in several forms.
  const fragment = parse(text, { uniqueKeys: false });
  return stringify({ id: "around", namespace: "manual", tasks: [LOG], ...flowKeysOf(fragment, page) });
}
