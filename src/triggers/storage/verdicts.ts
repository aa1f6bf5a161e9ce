import { versionOf } from "../../connectors/object-store/object-store.ts";
import type { Sighting } from "./compare.ts";
import type { Scope } from "./scope.ts";
import { gone, isSeen, lastSeen, readSeen, type Seen } from "./seen.ts";
import type { ChangedObject } from "./storage-event.ts";
import { firesOn, isHeldBack, type Watch } from "./watch.ts";

/** What one sighting means. `seen` is what to remember in place of the sighting's mark. */
export type Verdict =
  | { kind: "unchanged" }
  | { kind: "silent"; seen: Seen | null }
  | ({ kind: "empty" | "change"; seen: Seen } & ChangedObject);

/** An object on its way into an event. Its mark becomes `seen` with that event, or stays as it is without `seen`. */
export type Firing = Sighting & ChangedObject & { seen: Seen | undefined };

export interface Circumstances {
  watch: Watch;
  scope: Scope;
  now: number;
  /** An unknown object no newer than this belongs to the baseline. */
  baselineCutoff: number | undefined;
}

const UNCHANGED: Verdict = { kind: "unchanged" };

export function judge(sighting: Sighting, circumstances: Circumstances): Verdict {
  const { object, mark } = sighting;
  if (!object) return judgeAbsence(sighting, circumstances);
  if (isSeen(mark, object)) return UNCHANGED;

  const { watch, baselineCutoff = -Infinity } = circumstances;
  const before = readSeen(mark);
  const hadContent = before?.state === "present";
  const heldBack = isHeldBack(watch, object);
  const seen: Seen = {
    state: heldBack && !hadContent ? "empty" : "present",
    version: versionOf(object),
    note: hadContent ? before.note : "",
  };
  if (!before && object.modifiedAt <= baselineCutoff) return { kind: "silent", seen };
  return { kind: heldBack ? "empty" : "change", seen, object, change: hadContent ? "UPDATE" : "CREATE" };
}

function judgeAbsence({ key, mark }: Sighting, { watch, scope, now }: Circumstances): Verdict {
  const before = readSeen(mark);
  if (!before || before.state === "gone") return UNCHANGED;
  if (before.state !== "leaving" && firesOn(watch, "DELETE") && !scope.rejects(key)) {
    return { kind: "change", seen: gone(now), object: lastSeen(key, before), change: "DELETE" };
  }
  // Without notifications there is only one look at a time, and so no stale one to guard against.
  return { kind: "silent", seen: watch.notifications ? gone(now) : null };
}
