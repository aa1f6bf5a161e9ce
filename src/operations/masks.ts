import { setImmediate } from "node:timers/promises";
import type { Flow } from "../flow/compiled.ts";
import type { FlowKey } from "../model/execution.ts";
import { createMasker, MASK, type Masker } from "../model/masking.ts";
import { type Caller, hasRole } from "../model/roles.ts";
import { SEALED_PREFIX } from "../model/template.ts";
import type { Service } from "./service.ts";
import { pushKeyOf } from "./triggers/push-url.ts";

const SEALED = new RegExp(`${SEALED_PREFIX}[\\w-]+`, "g");
const FLOWS_PER_TURN = 500;

/** Hides secrets from everyone. From a viewer it also hides webhook keys, since whoever has one can start a flow. */
export async function maskerFor(service: Service, caller: Caller): Promise<Masker> {
  const secrets = service.surroundings;
  return hasRole(caller, "operator") ? secrets : withoutPushKeys(service, service.flows.all(), secrets);
}

/** Every key that a flow was seen to have stays hidden, so that a request has only new flows to learn from. */
const pushKeys = () => ({ masker: createMasker(), learnedFrom: new WeakSet<Flow>() });

/** Adds the webhook keys of these flows to what a masker hides. */
export async function withoutPushKeys(service: Service, flows: readonly Flow[], outer: Masker): Promise<Masker> {
  const { masker, learnedFrom } = service.host.shared(pushKeys);
  let learned = 0;
  for (const flow of flows) {
    if (learnedFrom.has(flow)) continue;
    const pushed = flow.triggers.filter(({ definition }) => definition.pushKey);
    for (const trigger of pushed) masker.remember((await pushKeyOf(service, flow, trigger)) ?? "");
    if (pushed.every(({ config }) => config.repeatable)) learnedFrom.add(flow);
    if (++learned % FLOWS_PER_TURN === 0) await setImmediate();
  }
  return { mask: (text) => masker.mask(outer.mask(text)) };
}

/** Adds the SECRET values that are sealed in `stored` to what a masker hides, since a task may have echoed them. */
export function withoutSealed({ surroundings }: Service, stored: string, flows: FlowKey[], outer: Masker): Masker {
  const sealed = new Set(stored.match(SEALED));
  if (sealed.size === 0) return outer;
  const masker = createMasker();
  for (const flow of new Set(flows)) {
    for (const text of sealed) {
      try {
        masker.remember(surroundings.vault(flow).open(text));
      } catch {
        // It is another flow's.
      }
    }
  }
  return { mask: (text) => outer.mask(masker.mask(text.replace(SEALED, MASK))) };
}
