import { slices } from "../../connectors/in-parallel.ts";
import type { SourceContext } from "../../plugin/trigger.ts";
import { baselineCutoff, beginBaseline, completeBaseline } from "./baseline.ts";
import { compareListing, type Sighting } from "./compare.ts";
import { Recorder } from "./recorder.ts";
import { scopeOf } from "./scope.ts";
import { rangeBelow, readSeen, remember, SeenObjects } from "./seen.ts";
import { settledFiles } from "./settle.ts";
import { lists, type Watch } from "./watch.ts";

// As long as Event Grid goes on delivering.
const REMEMBER_GONE_MS = 24 * 60 * 60 * 1000;
const SIGHTINGS_PER_COMMIT = 1000;

export async function poll(context: SourceContext<unknown>, watch: Watch): Promise<void> {
  const { host, marks } = context;
  const beginning = await beginBaseline(marks, watch, host.clock.now());
  if (beginning.length > 0) await context.emit([], beginning);
  if (lists(watch)) return list(context, watch);

  // With listings off, all that is left to do is to tidy the marks.
  for await (const page of new SeenObjects(marks).pages(rangeBelow(""))) {
    await forgetLongGone(
      context,
      watch,
      page.map(({ key, value }) => ({ key, mark: value })),
    );
  }
}

async function list(context: SourceContext<unknown>, watch: Watch): Promise<void> {
  const { host, info, marks, signal } = context;
  const scope = scopeOf(watch);
  const store = await watch.open(host, watch.bucket, signal);
  const cutoff = await baselineCutoff(marks, watch);
  const recorder = new Recorder({ context, watch, scope, store, baselineCutoff: cutoff });
  const hasSettled = watch.settle ? settledFiles(host, info, watch.settle) : () => true;
  const isReady = ({ object, mark }: Sighting): boolean =>
    !object || (mark === undefined && object.modifiedAt <= (cutoff ?? -Infinity)) || hasSettled(object);

  // A page may be older than a mark, so where the two disagree the store is asked again.
  async function record(sightings: Sighting[]): Promise<void> {
    for (const some of slices(sightings, SIGHTINGS_PER_COMMIT)) {
      signal.throwIfAborted();
      const confirmed = await recorder.looks.at(some.filter(({ mark }) => mark !== undefined));
      await recorder.record([...confirmed, ...some.filter(({ mark }) => mark === undefined)].filter(isReady));
    }
  }

  const comparing = compareListing(store, scope, recorder.seen, {
    changed: record,
    async missing(sightings) {
      await watch.requirePresence?.(context);
      await forgetLongGone(context, watch, sightings);
      await record(sightings.filter(({ mark }) => readSeen(mark)?.state !== "gone"));
    },
  });
  // What a listing found before it broke off is true all the same.
  await comparing.finally(() => recorder.finish());
  if (cutoff !== undefined) await context.emit([], [completeBaseline(watch, cutoff)]);
}

async function forgetLongGone(context: SourceContext<unknown>, watch: Watch, sightings: Sighting[]): Promise<void> {
  const horizon = watch.notifications ? context.host.clock.now() - REMEMBER_GONE_MS : Infinity;
  const forgotten = sightings.flatMap(({ key, mark }) => {
    const seen = readSeen(mark);
    return seen?.state === "gone" && Number(seen.note) <= horizon ? [remember(key, mark, null)] : [];
  });
  if (forgotten.length > 0) await context.emit([], forgotten);
}
