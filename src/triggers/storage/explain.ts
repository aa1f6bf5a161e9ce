import type { Explanation, TriggerContext } from "../../plugin/trigger.ts";
import { scopeOf } from "./scope.ts";
import { isSeen, readSeen, SeenObjects } from "./seen.ts";
import { lists, objectsPerExecution, type Watch } from "./watch.ts";

/** What only the watcher knows about an address: its filters, its marks and the store itself. */
export async function explain(context: TriggerContext<unknown>, watch: Watch, address: string): Promise<Explanation> {
  if (!address.startsWith(watch.root)) return { covered: false, reason: `It watches ${watch.root}.` };
  const key = address.slice(watch.root.length);
  const scope = scopeOf(watch);
  const rejection = scope.rejects(key);
  const isMember = watch.completeWhen !== undefined && !scope.rejectsFile(key);
  if (rejection && !isMember) return { covered: false, reason: rejection };

  // An event's subject names only its first object, or its marker.
  const mention = isMember || objectsPerExecution(watch) > 1 ? `"key":${JSON.stringify(key)}` : undefined;
  const mark = (await new SeenObjects(context.marks).get([key])).get(key);
  const seen = readSeen(mark);
  const store = await watch.open(context.host, watch.bucket);
  const object = await store.stat(key);
  const covered = (reason: string): Explanation => ({ covered: true, reason, mention });

  if (!object) return covered("There is no such object now.");
  if (object.isFolder) return { covered: false, reason: "It is a folder marker." };
  if (rejection) return covered(rejection);
  if (!isSeen(mark, object)) return covered(`Its current version has not been seen yet. ${nextChance(watch)}`);
  if (seen?.state === "leaving") return covered("It is being moved or deleted.");
  if (object.size === 0 && watch.ignoreEmpty && !watch.completeWhen)
    return covered("It is empty, and will fire if it gains content.");
  if (seen?.note || watch.completeWhen) return covered("Its current version has been seen.");
  return covered("It was there when the trigger first started, and `existing` is SKIP.");
}

function nextChance(watch: Watch): string {
  if (watch.settle) return `It fires once it has been unchanged for ${watch.settle / 1000} s.`;
  if (!lists(watch)) return "No notification has come, and `poll` is false.";
  return watch.notifications
    ? "No notification has come; the next listing will find it."
    : "The next listing will find it.";
}
