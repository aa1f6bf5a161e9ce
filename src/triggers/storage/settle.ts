import { type StoredObject, versionOf } from "../../connectors/object-store/object-store.ts";
import type { Host } from "../../plugin/ports.ts";
import type { TriggerInfo } from "../../plugin/trigger.ts";

// Further files wait their turn, which keeps memory flat when a huge folder is first listed.
const MOST_SETTLING = 100_000;

type Settling = Map<string, { version: string; since: number }>;

const createSettlingByTrigger = (): Map<string, Settling> => new Map();

/**
 * For one poll: tells whether a file has been seen unchanged for `settle`. A file's own time cannot say,
 * since copying tools set it as they like.
 */
export function settledFiles(host: Host, info: TriggerInfo, settle: number): (file: StoredObject) => boolean {
  const byTrigger = host.shared(createSettlingByTrigger);
  const trigger = `${info.namespace}/${info.flowId}/${info.triggerId}`;
  const before = byTrigger.get(trigger);
  const settling: Settling = new Map();
  byTrigger.set(trigger, settling);

  return (file) => {
    const now = host.clock.now();
    const version = versionOf(file);
    const earlier = before?.get(file.key);
    const since = earlier?.version === version ? Math.min(earlier.since, now) : now;
    if (now - since >= settle) return true;
    if (settling.size < MOST_SETTLING) settling.set(file.key, { version, since });
    return false;
  };
}
