import { mapInParallel, slices } from "../../connectors/in-parallel.ts";
import type { ObjectStore } from "../../connectors/object-store/object-store.ts";
import type { MarkChange } from "../../model/event.ts";
import { TriplineError } from "../../model/problem.ts";
import type { EmitContext, SourceEvent } from "../../plugin/trigger.ts";
import type { Sighting } from "./compare.ts";
import { completedFolder } from "./completed-folder.ts";
import { LOOKS_AT_ONCE, Looks, look } from "./looks.ts";
import type { Scope } from "./scope.ts";
import { remember, SeenObjects } from "./seen.ts";
import { type StorageEventData, storageEvent } from "./storage-event.ts";
import { inherit, isReadable } from "./superseding.ts";
import { type Firing, judge } from "./verdicts.ts";
import { firesOn, objectsPerExecution, type Watch } from "./watch.ts";

const MOST_ROUNDS = 10;
const MOST_PER_EXECUTION = 10_000;

interface OlderEvent {
  id: string;
  data: StorageEventData;
}

/** An event, and the keys to look at again if another look turns out to have got there first. */
interface Proposal {
  event: SourceEvent;
  keys: string[];
}

export interface Watching {
  context: EmitContext<unknown>;
  watch: Watch;
  scope: Scope;
  store: ObjectStore;
  baselineCutoff: number | undefined;
}

/** Turns sightings into events. Listings and notifications both end here, which is why they agree. */
export class Recorder {
  readonly seen: SeenObjects;
  readonly looks: Looks;
  /** Changes that wait for an execution to fill up. Until they are stored, their objects count as unseen. */
  private readonly gathered: Firing[] = [];
  private readonly contested = new Set<string>();

  constructor(private readonly watching: Watching) {
    this.seen = new SeenObjects(watching.context.marks);
    this.looks = new Looks(watching.store, watching.watch);
  }

  /** Stores what the sightings mean, except for changes that do not yet fill an execution. */
  async record(sightings: Sighting[]): Promise<void> {
    const { context, watch } = this.watching;
    const circumstances = { ...this.watching, now: context.host.clock.now() };
    const silent: MarkChange[] = [];
    const proposals: Proposal[] = [];
    const changes: Firing[] = [];
    for (const sighting of sightings) {
      const verdict = judge(sighting, circumstances);
      if (verdict.kind === "silent") silent.push(remember(sighting.key, sighting.mark, verdict.seen));
      if (verdict.kind === "empty") proposals.push(this.holdBack({ ...sighting, ...verdict }));
      if (verdict.kind === "change") changes.push({ ...sighting, ...verdict });
    }

    proposals.push(...(await this.proposeChanges(changes)));

    const size = Math.min(objectsPerExecution(watch), MOST_PER_EXECUTION);
    const full = this.gathered.splice(0, this.gathered.length - (this.gathered.length % size));
    await this.store([...proposals, ...[...slices(full, size)].map((group) => this.propose(group))], silent);
  }

  /** Stores the rest, and looks again wherever another look got in between. */
  async finish(): Promise<void> {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      if (this.gathered.length > 0) await this.store([this.propose(this.gathered.splice(0))]);
      if (this.contested.size === 0) return this.looks.throwIfRefused();
      const keys = [...this.contested];
      this.contested.clear();
      const marks = await this.seen.get(keys);
      await this.record(await this.looks.at(keys.map((key) => ({ key, mark: marks.get(key) }))));
    }
    throw new TriplineError("storage.keeps-changing", {
      problem: `Objects in ${this.watching.watch.root} changed each time they were looked at.`,
      kind: "unavailable",
    });
  }

  /** Gives the changes that need an event of their own, and gathers the others. */
  private async proposeChanges(changes: Firing[]): Promise<Proposal[]> {
    const { context, watch } = this.watching;
    const previousEvent = ({ change, seen }: Firing): string => (change === "UPDATE" && seen?.note) || "";
    const unstarted = await context.unstarted(changes.map(previousEvent).filter(Boolean));
    const superseded = new Set<string>();
    const proposals: Proposal[] = [];
    for (const firing of changes) {
      const id = previousEvent(firing);
      const data = unstarted.get(id) as StorageEventData | undefined;
      if (superseded.has(id)) {
        // The replacement has taken this object along, and its mark with it.
        this.contested.add(firing.key);
        continue;
      }
      const replacement = data && (await this.proposeReplacement(firing, { id, data }));
      if (replacement) {
        superseded.add(id);
        proposals.push(replacement);
      } else if (!firesOn(watch, firing.change)) proposals.push(this.passOver(firing));
      else if (watch.completeWhen) proposals.push(await this.proposeFolder(firing));
      else this.gathered.push(firing);
    }
    return proposals;
  }

  private async store(proposals: Proposal[], silent: MarkChange[] = []): Promise<void> {
    if (proposals.length === 0 && silent.length === 0) return;
    const admissions = await this.watching.context.emit(
      proposals.map(({ event }) => event),
      silent,
    );
    for (const [index, { keys }] of proposals.entries()) {
      const { outcome, executionId } = admissions[index] ?? {};
      // A duplicate by the user's own key names the first execution, and its marks were stored.
      if (outcome === "DUPLICATE" && !executionId) for (const key of keys) this.contested.add(key);
    }
  }

  private propose(firings: Firing[], extra?: Partial<SourceEvent>): Proposal {
    return withMarks({ ...storageEvent(this.watching.context.files, this.watching.store, firings), ...extra }, firings);
  }

  private holdBack(firing: Firing): Proposal {
    const reason = "It is empty, and ignoreEmpty is on. It will fire if it gains content.";
    return this.propose([firing], { refusal: { outcome: "EMPTY", reason } });
  }

  private passOver(firing: Firing): Proposal {
    const reason = `The change was ${firing.change}, and "on" is ${[this.watching.watch.on].flat().join(", ")}.`;
    return this.propose([firing], { refusal: { outcome: "FILTERED", reason } });
  }

  private async proposeFolder(marker: Firing, supersedes?: string): Promise<Proposal> {
    const { context, store, scope, watch } = this.watching;
    if (marker.change === "DELETE") return this.propose([marker]);
    const { files, refusal } = await completedFolder(store, scope, watch, marker.key);
    const changes = files.map((object) => ({ object, change: marker.change }));
    return withMarks({ ...storageEvent(context.files, store, changes, marker), refusal, supersedes }, [marker]);
  }

  /** The new version takes the older event's place if the older bytes are gone, and brings its other objects along. */
  private async proposeReplacement(firing: Firing, { id, data }: OlderEvent): Promise<Proposal | undefined> {
    const { store, watch } = this.watching;
    if (watch.completeWhen) return this.proposeFolder(firing, id);
    const fired = data.objects.find(({ key }) => key === firing.key);
    if (!fired || (await isReadable(store, fired, firing.object))) return undefined;
    const others = data.objects.filter((member) => member !== fired);
    const marks = await this.seen.get(others.map(({ key }) => key));
    const inherited = await mapInParallel(others, LOOKS_AT_ONCE, async (member) =>
      inherit(store, id, member, await look(store, watch, { key: member.key, mark: marks.get(member.key) })),
    );
    return this.propose([firing, ...inherited.filter((other) => other !== undefined)], { supersedes: id });
  }
}

function withMarks(event: SourceEvent & { id: string }, firings: Firing[]): Proposal {
  event.marks = firings.flatMap(({ key, mark, seen }) => {
    if (!seen) return [];
    // An empty version keeps pointing at the event before it, which the content that follows may yet supersede.
    const keepsNote = seen.state === "gone" || event.refusal?.outcome === "EMPTY";
    return remember(key, mark, keepsNote ? seen : { ...seen, note: event.id });
  });
  return { event, keys: firings.map(({ key }) => key) };
}
