import { setTimeout as pause } from "node:timers/promises";
import { slices } from "../in-parallel.ts";
import { type Offsets, type Partition, partitionKey } from "./brokers.ts";
import type { Fetched, RawRecord } from "./records.ts";
import type { Assignment, Subscription } from "./subscription.ts";

const LOOK_EVERY_MS = 2000;
const SHORT_PAUSE_MS = 50;
/** After a longer wait, what was fetched may belong to a topic that is gone, so it is fetched again. */
const LONGEST_HOLD_MS = 1000;

export interface Sink {
  /** While this is false, reading waits. */
  hasRoom(): Promise<boolean>;
  /** The offset is committed once this resolves. */
  take(partition: Partition, records: RawRecord[]): Promise<unknown>;
  status(status: { lag: number; warning: string | undefined }): void;
}

/** Hands every record to the sink, in each partition's order, until the signal aborts. */
export async function follow(subscription: Subscription, sink: Sink, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await subscription.persist(async () => new Round(subscription, await subscription.assign(), sink).run(signal));
  }
}

/** Reading under one assignment. It ends when that may be out of date. */
class Round {
  private readonly ending = new AbortController();
  private readonly errors: unknown[] = [];
  /** Readers that have yet to store a fetch. Saying OK before that would end an incident only to begin it again. */
  private readonly unproven = new Set<Partition[]>();
  private uncommitted: Offsets = new Map();
  private committing: Promise<void> | undefined;

  constructor(
    private readonly subscription: Subscription,
    private readonly assignment: Assignment,
    private readonly sink: Sink,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    const { group } = this.subscription;
    const end = (): void => this.ending.abort();
    if (group) group.onLost = this.fail;
    if (signal.aborted) return;
    signal.addEventListener("abort", end);

    for (const own of Map.groupBy(this.assignment.own, ({ leader }) => leader).values()) this.unproven.add(own);
    const readers = [...this.unproven].map((own) => this.read(own));
    await Promise.all([this.watch(), ...readers].map((work) => work.catch(this.fail)));
    await this.committing;
    signal.removeEventListener("abort", end);
    if (this.errors.length > 0) throw this.errors[0];
  }

  private get isOver(): boolean {
    return this.ending.signal.aborted;
  }

  private readonly fail = (error: unknown): void => {
    this.errors.push(error);
    this.ending.abort();
  };

  private rest(milliseconds: number): Promise<void> {
    return pause(milliseconds, undefined, { signal: this.ending.signal }).catch(() => undefined);
  }

  private async watch(): Promise<void> {
    const { subscription, assignment } = this;
    while (!this.isOver && this.unproven.size > 0) await this.rest(SHORT_PAUSE_MS);
    while (!this.isOver) {
      this.sink.status({ lag: await subscription.lag(assignment.all), warning: subscription.warning(assignment.all) });
      await this.rest(LOOK_EVERY_MS);
      if (this.isOver) return;
      subscription.noteSuccess();
      if (JSON.stringify(await subscription.partitions()) !== JSON.stringify(assignment.all)) this.ending.abort();
    }
  }

  // The next fetch is under way while the last is stored.
  private async read(partitions: Partition[]): Promise<void> {
    const { positions } = this.assignment;
    let storing: Promise<unknown> | undefined;
    try {
      while (!this.isOver) {
        const fetched = await this.subscription.brokers.fetch(partitions, positions);
        const moved = fetched.filter(({ partition, next }) => next !== positions.get(partitionKey(partition)));
        for (const { partition, next } of moved) positions.set(partitionKey(partition), next);
        await storing;
        storing = Promise.all(moved.map((each) => this.store(each).catch(this.fail))).then(() =>
          this.unproven.delete(partitions),
        );
      }
    } finally {
      await storing;
    }
  }

  private async store({ partition, records, next }: Fetched): Promise<void> {
    const size = this.subscription.brokers.client.properties["max.poll.records"];
    for (const slice of slices(records, size)) {
      await this.waitForRoom();
      if (this.isOver) return;
      await this.sink.take(partition, slice);
      this.commitSoon(partition, Number(slice.at(-1)?.offset) + 1);
    }
    if (!this.isOver) this.commitSoon(partition, next);
  }

  private async waitForRoom(): Promise<void> {
    const since = performance.now();
    let delay = SHORT_PAUSE_MS;
    while (!this.isOver && !(await this.sink.hasRoom())) {
      // A flow that is behind is no fault of the source.
      this.unproven.clear();
      await this.rest(delay);
      delay = Math.min(2 * delay, LONGEST_HOLD_MS);
    }
    if (performance.now() - since > LONGEST_HOLD_MS) this.ending.abort();
  }

  private commitSoon(partition: Partition, offset: number): void {
    this.uncommitted.set(partitionKey(partition), offset);
    this.committing ??= this.commitAll().catch(this.fail);
  }

  private async commitAll(): Promise<void> {
    do {
      const offsets = this.uncommitted;
      this.uncommitted = new Map();
      await this.subscription.group?.commit(offsets);
    } while (this.uncommitted.size > 0);
    this.committing = undefined;
  }
}
