import type { Flow, Trigger } from "../../flow/compiled.ts";
import { bindTrigger } from "../../intake/bound-trigger.ts";
import { MASK, type Masker } from "../../model/masking.ts";
import { API_BASE } from "../routes.ts";
import type { Service } from "../service.ts";

/** Undefined for a trigger that takes no pushes, or whose keys do not render. Its health says why. */
export async function pushKeyOf(service: Service, flow: Flow, trigger: Trigger): Promise<string | undefined> {
  if (!trigger.definition.pushKey) return undefined;
  try {
    return trigger.definition.pushKey((await bindTrigger(service, flow, trigger)).context.config);
  } catch {
    return undefined;
  }
}

/** Where events are pushed to. A key that is a secret, even in part, is masked. */
export function pushUrl(origin: string, flow: Flow, key: string, masker: Masker): string {
  const shown = masker.mask(key) === key ? encodeURIComponent(key.toWellFormed()) : MASK;
  return `${origin}${API_BASE}/executions/webhook/${flow.key}/${shown}`;
}
