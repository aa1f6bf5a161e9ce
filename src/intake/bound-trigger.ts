import { hash } from "node:crypto";
import type { Config, Flow, Trigger } from "../flow/compiled.ts";
import { FlowScope } from "../flow/scope.ts";
import { fileUri } from "../model/file-uri.ts";
import { newId } from "../model/ids.ts";
import { parseJson } from "../model/json.ts";
import { andThen } from "../model/maybe.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import type { EventFiles, Marks } from "../plugin/ports.ts";
import type { TriggerContext } from "../plugin/trigger.ts";
import { fileKey } from "../store/files/storage.ts";
import { unstartedEvents } from "../store/queries/events.ts";
import { findMarks, marksInRange } from "../store/queries/triggers.ts";
import type { IntakeParts } from "./parts.ts";

/** A trigger with its keys rendered, and so with a known source. */
export interface BoundTrigger {
  readonly flow: Flow;
  readonly trigger: Trigger;
  /** Under this its marks and its source's identities are kept. */
  readonly scope: string;
  readonly context: TriggerContext<Config>;
}

// A config with no template renders to the same object each time, and so is bound only once.
const bound = new WeakMap<Trigger, BoundTrigger>();

export function bindTrigger(parts: IntakeParts, flow: Flow, trigger: Trigger): MaybePromise<BoundTrigger> {
  return andThen(trigger.config.render(new FlowScope(flow, parts.surroundings)), (config) => {
    const last = bound.get(trigger);
    if (last?.context.config === config && last.flow === flow && last.context.host === parts.host) return last;

    const scope = stateScope(flow, trigger, trigger.definition.source?.(config) ?? "");
    const info = { namespace: flow.namespace, flowId: flow.id, revision: flow.revision, triggerId: trigger.id };
    const context = {
      config,
      info,
      host: parts.host,
      files: eventFiles(parts, flow),
      marks: marksIn(parts, scope),
      unstarted: (eventIds: string[]) => unstartedData(parts, eventIds),
    };
    const fresh = { flow, trigger, scope, context };
    bound.set(trigger, fresh);
    return fresh;
  });
}

/** State depends on the flow, the state key and the source, and never on the host or the version that wrote it. */
export function stateScope(flow: Flow, { stateKey }: Trigger, source: string): string {
  return hash("sha256", JSON.stringify([flow.key, stateKey, source]), "base64url").slice(0, 16);
}

export function triggerOf(flow: Flow | undefined, triggerId: string | null): Trigger | undefined {
  return flow?.triggers.find(({ id }) => id === triggerId);
}

function eventFiles({ host, storage }: IntakeParts, flow: Flow): EventFiles {
  return {
    newEventId: () => newId(host.clock.now()),
    uri: (id, path) => fileUri(flow.key, { kind: "events", id, path }),
    async write(id, path, content) {
      const address = { kind: "events", id, path } as const;
      return { uri: fileUri(flow.key, address), size: await storage.write(fileKey(address), content) };
    },
  };
}

function marksIn({ store }: IntakeParts, scope: string): Marks {
  return {
    get: async (keys) => new Map((await findMarks(store.read, scope, keys)).map(({ key, value }) => [key, value])),
    range: (range) => marksInRange(store.read, scope, range),
  };
}

async function unstartedData({ store }: IntakeParts, eventIds: string[]): Promise<Map<string, Data>> {
  const events = await unstartedEvents(store.read, eventIds);
  return new Map(events.map(({ id, data }) => [id, parseJson(data) as Data]));
}
