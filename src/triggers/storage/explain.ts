import type { StoredObject } from "../../connectors/object-store/object-store.ts";
import { describeError } from "../../model/problem.ts";
import type { Explanation, TriggerContext } from "../../plugin/trigger.ts";
import { look } from "./looks.ts";
import { scopeOf } from "./scope.ts";
import { isSeen, readSeen, SeenObjects } from "./seen.ts";
import { isHeldBack, lists, objectsPerExecution, type Watch } from "./watch.ts";

type Finding = Pick<Explanation, "reason" | "pending">;

/** What only the watcher knows about an address: its filters, its marks and the store itself. */
export async function explain(context: TriggerContext<unknown>, watch: Watch, address: string): Promise<Explanation> {
  if (!address.startsWith(watch.root)) return { covered: false, reason: `It watches ${watch.root}.` };
  const key = address.slice(watch.root.length);
  const scope = scopeOf(watch);
  const rejection = scope.rejects(key);
  const firesWithFolder = watch.completeWhen !== undefined && !scope.rejectsFile(key);
  if (key === "") return { covered: false, reason: "That is the place it watches. Name an object in it." };
  if (rejection && !firesWithFolder) return { covered: false, reason: rejection };

  // An event's subject names only its first object, or its marker.
  const mention = firesWithFolder || objectsPerExecution(watch) > 1 ? `"key":${JSON.stringify(key)}` : undefined;
  const mark = (await new SeenObjects(context.marks).get([key])).get(key);
  try {
    const { object } = await look(await watch.open(context.host, watch.bucket), watch, { key, mark });
    const finding = object && rejection ? { reason: rejection } : findingOn(object, mark, watch);
    return { covered: true, mention, ...finding };
  } catch (error) {
    return { covered: true, mention, pending: mark === undefined, reason: describeError(error) };
  }
}

function findingOn(object: StoredObject | undefined, mark: string | undefined, watch: Watch): Finding {
  const seen = readSeen(mark);
  if (!object) return { reason: `There is no such ${watch.filter === "DIRECTORY" ? "folder marker" : "object"} now.` };
  if (!isSeen(mark, object))
    return { pending: true, reason: `Its current version has not been seen yet. ${nextChance(watch)}` };
  if (seen?.state === "leaving") return { reason: "It is being moved or deleted." };
  if (isHeldBack(watch, object)) return { reason: "It is empty, and will fire if it gains content." };
  if (seen?.note || watch.existing === "FIRE")
    return { reason: "Its current version has been seen, and fires no more." };
  return { reason: "It was there when the trigger first started, and `existing` is SKIP." };
}

function nextChance(watch: Watch): string {
  if (watch.settle) return `It fires once it has been unchanged for ${watch.settle / 1000} s.`;
  if (!lists(watch)) return "No notification has come, and `poll` is false.";
  return `${watch.notifications ? "No notification has come. " : ""}The next listing will find it.`;
}
