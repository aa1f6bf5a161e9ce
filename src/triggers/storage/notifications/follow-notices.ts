import { mapInParallel } from "../../../connectors/in-parallel.ts";
import { TriplineError } from "../../../model/problem.ts";
import type { EmitContext, SourceEvent } from "../../../plugin/trigger.ts";
import { baselineCutoff } from "../baseline.ts";
import type { Sighting } from "../compare.ts";
import { LOOKS_AT_ONCE, look } from "../looks.ts";
import { Recorder } from "../recorder.ts";
import { type Scope, scopeOf } from "../scope.ts";
import { gone, isSeen, readSeen, remember } from "../seen.ts";
import { storageEvent } from "../storage-event.ts";
import { firesOn, isWatchedKind, lists, type Watch } from "../watch.ts";
import type { Aside, Notice } from "./notice.ts";

const LONGEST_KEY = 1024;

type Refusal = NonNullable<SourceEvent["refusal"]>;

/** Looks at each key that a delivery names. When it resolves, every part of the delivery has a stored outcome. */
export async function followNotices(
  context: EmitContext<unknown> & { signal?: AbortSignal },
  watch: Watch,
  delivery: (Notice | Aside)[],
): Promise<void> {
  const { host, marks, files, signal } = context;
  const scope = scopeOf(watch);
  const store = await watch.open(host, watch.bucket, signal);
  const cutoff = await baselineCutoff(marks, watch);
  // A store's times are whole seconds. In the second in which the trigger started, being notified counts as new.
  const recorder = new Recorder({ context, watch, scope, store, baselineCutoff: cutoff && cutoff - 1000 });

  const kept: SourceEvent[] = [];
  const keep = ({ kind, bucket, key, isGuess }: Notice, refusal: Refusal): void => {
    const subject = `${watch.root.split("://")[0]}://${bucket}/${key}`;
    if (!isGuess) kept.push({ subject, data: { notification: { kind, bucket, key } }, refusal });
  };

  const notices = new Map<string, Notice>();
  for (const part of delivery) {
    if (part.kind === "aside") {
      const { subject, content, outcome, reason } = part;
      kept.push({ subject, data: { notification: content }, refusal: { outcome, reason } });
      continue;
    }
    const reason = outOfReach(part, watch, scope);
    if (part.key.length > LONGEST_KEY || part.key.includes("\0")) {
      keep({ ...part, key: "" }, { outcome: "INVALID", reason: "It names a key that no object can have." });
    } else if (reason) keep(part, { outcome: "FILTERED", reason });
    else if (notices.has(part.key)) keep(part, { outcome: "DUPLICATE", reason: "The same delivery names it twice." });
    else notices.set(part.key, part);
  }

  const remembered = await recorder.seen.get([...notices.keys()]);
  const news = await mapInParallel(notices.values(), LOOKS_AT_ONCE, async (notice): Promise<Sighting[]> => {
    const { key } = notice;
    try {
      const sighting = await look(store, watch, { key, mark: remembered.get(key) });
      const refusal = whyNoNews(sighting);
      if (!refusal) return [sighting];
      if (isUnlistedDelete(notice, sighting, watch)) {
        const now = host.clock.now();
        const event = storageEvent(files, store, [
          { object: { key, etag: "", size: 0, modifiedAt: now }, change: "DELETE" },
        ]);
        kept.push({ ...event, marks: [remember(key, undefined, gone(now))] });
      } else keep(notice, refusal);
    } catch (error) {
      // One impossible name must not hold up the rest of the delivery for ever.
      const isImpossible = error instanceof TriplineError && error.code === "storage.bad-key";
      if (isImpossible) keep(notice, { outcome: "INVALID", reason: error.problem });
      else recorder.looks.putOff(error);
    }
    return [];
  });

  await recorder.record(news.flat());
  await recorder.finish();
  if (kept.length > 0) await context.emit(kept);
}

function outOfReach({ accounts = [], bucket, key }: Notice, watch: Watch, scope: Scope): string | undefined {
  // Behind a custom domain, the account's own name is not known.
  const other = watch.account.includes(".") ? undefined : accounts.find((name) => name.toLowerCase() !== watch.account);
  if (other) return `It is about the account "${other}", and the trigger watches "${watch.account}".`;
  if (bucket !== watch.bucket) return `It is about "${bucket}", and the trigger watches "${watch.bucket}".`;
  return scope.rejects(key);
}

function whyNoNews({ object, mark }: Sighting): Refusal | undefined {
  if (object && !isSeen(mark, object)) return undefined;
  if (object) return { outcome: "DUPLICATE", reason: "This version had already been seen." };
  if (mark === undefined) return { outcome: "FILTERED", reason: "The object was already gone when it was looked at." };
  if (readSeen(mark)?.state !== "gone") return undefined;
  return { outcome: "DUPLICATE", reason: "The object is already known to be gone." };
}

/** Without listings, an object older than the trigger is first heard of when it is deleted. */
function isUnlistedDelete({ kind, key, isGuess }: Notice, { mark }: Sighting, watch: Watch): boolean {
  const wantsDelete = firesOn(watch, "DELETE") && isWatchedKind(watch, { isFolder: key.endsWith("/") });
  return kind === "removed" && !isGuess && mark === undefined && !lists(watch) && wantsDelete;
}
