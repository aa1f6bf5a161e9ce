import type { Flow } from "../flow/compiled.ts";
import type { FlowKey } from "../model/execution.ts";
import { createMasker, MASK, type Masker } from "../model/masking.ts";
import { type Caller, hasRole } from "../model/roles.ts";
import { SEALED_PREFIX } from "../model/template.ts";
import type { Service } from "./service.ts";
import { pushKeyOf } from "./triggers/push-url.ts";

const SEALED = new RegExp(`${SEALED_PREFIX}[\\w-]+`, "g");

/** Hides secrets from everyone. From a viewer it also hides webhook keys, since whoever has one can start a flow. */
export async function maskerFor(service: Service, caller: Caller): Promise<Masker> {
  const secrets = service.surroundings;
  return hasRole(caller, "operator") ? secrets : withoutPushKeys(service, service.flows.all(), secrets);
}

const keysOfFlow = new WeakMap<Flow, string[]>();
const lastMasker = new WeakMap<Service, { keys: string; masker: Masker }>();

/** Adds the webhook keys of these flows to what a masker hides. */
export async function withoutPushKeys(service: Service, flows: Iterable<Flow>, outer: Masker): Promise<Masker> {
  const keys: string[] = [];
  for (const flow of flows) keys.push(...(keysOfFlow.get(flow) ?? (await pushKeys(service, flow))));

  let last = lastMasker.get(service);
  if (last?.keys !== keys.join("\n")) {
    const masker = createMasker();
    for (const key of keys) masker.remember(key);
    last = { keys: keys.join("\n"), masker };
    lastMasker.set(service, last);
  }
  const { masker } = last;
  return { mask: (text) => masker.mask(outer.mask(text)) };
}

async function pushKeys(service: Service, flow: Flow): Promise<string[]> {
  const pushed = flow.triggers.filter(({ definition }) => definition.pushKey);
  const keys = await Promise.all(pushed.map((trigger) => pushKeyOf(service, flow, trigger)));
  const known = keys.filter((key) => key !== undefined);
  if (pushed.every(({ config }) => config.repeatable)) keysOfFlow.set(flow, known);
  return known;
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
