import { setTimeout as pause } from "node:timers/promises";
import type { MarkChange } from "../../model/event.ts";
import { TriplineError } from "../../model/problem.ts";
import { Brokers, EARLIEST, LATEST, type Offsets, type Partition, partitionKey, type Topics } from "./brokers.ts";
import { type Client, errorType, openClient } from "./client.ts";
import { Group } from "./group.ts";
import type { Properties } from "./properties.ts";

const LEAVE_GRACE_MS = 2000;

/** What happens in any cluster as brokers and members come and go. It is a fault only if it goes on. */
const PASSING_ERROR = /COORDINATOR|LOAD_IN_PROGRESS|LEADER|UNKNOWN_TOPIC|OFFSET_OUT_OF_RANGE|OFFSET_NOT_AVAILABLE|^$/;
const REBALANCE = /REBALANCE_IN_PROGRESS|ILLEGAL_GENERATION|UNKNOWN_MEMBER_ID/;
const QUIET_RETRIES = 4;

export interface Selection {
  topics: Topics;
  partitions?: readonly number[];
  groupId?: string;
  /** Where a new reader begins, in place of `auto.offset.reset`. */
  since?: number;
}

/**
 * A trigger's marks. They hold offsets only on their way to the group, where a crash could otherwise lose them:
 * where a new trigger begins, and how far a poll has read.
 */
export interface Memory {
  get(keys: string[]): Promise<Map<string, string>>;
  store(changes: MarkChange[]): Promise<unknown>;
}

export interface Opening {
  properties: Properties;
  selection: Selection;
  memory?: Memory;
  signal: AbortSignal;
}

export interface Assignment {
  /** All that the selection covers, and this reader's share of them. */
  all: Partition[];
  own: Partition[];
  positions: Offsets;
  ends: Offsets;
}

/** Marks that make these offsets count as committed from the moment they are stored. */
export function readMarks(offsets: Offsets): MarkChange[] {
  return [...offsets].map(([key, offset]) => ({ key, value: `read ${offset}` }));
}

/** A connection that knows which partitions to read, and from where. */
export class Subscription {
  readonly group: Group | undefined;
  /** Records that can no longer be read, by partition. */
  readonly gaps = new Map<string, string>();
  private failures = 0;
  private closing: Promise<void> | undefined;

  private constructor(
    readonly brokers: Brokers,
    private readonly selection: Selection,
    private readonly memory: Memory | undefined,
    private readonly signal: AbortSignal,
  ) {
    const { groupId, partitions } = selection;
    this.group = groupId === undefined ? undefined : new Group(brokers, groupId, partitions);
    signal.addEventListener("abort", this.close);
  }

  /** Keeps a subscription open for as long as `work` takes. */
  static async use<T>(
    { properties, selection, memory, signal }: Opening,
    work: (subscription: Subscription) => Promise<T>,
  ): Promise<T> {
    const client = await openClient(properties);
    signal.throwIfAborted();
    const subscription = new Subscription(new Brokers(client), selection, memory, signal);
    return work(subscription).finally(subscription.close);
  }

  private get client(): Client {
    return this.brokers.client;
  }

  /** Runs `work`, and again after a rebalance or an error that may pass. */
  async persist<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        if (this.failures > 0 || !this.brokers.cluster.isConnected()) await this.brokers.connect();
        return await work();
      } catch (error) {
        this.signal.throwIfAborted();
        if (REBALANCE.test(errorType(error))) {
          this.group?.reset(error);
          continue;
        }
        const mayPass = !(error instanceof TriplineError) && PASSING_ERROR.test(errorType(error));
        if (!mayPass || ++this.failures > QUIET_RETRIES) throw this.explain(error);
        this.group?.reset(error);
        await pause(200 * this.failures, undefined, { signal: this.signal });
      }
    }
  }

  noteSuccess(): void {
    this.failures = 0;
  }

  explain(error: unknown): Error {
    return this.client.explain(`read ${this.describe()}`, error);
  }

  async partitions(): Promise<Partition[]> {
    const { topics, partitions: only } = this.selection;
    return (await this.brokers.partitionsOf(topics)).filter(({ partition }) => only?.includes(partition) ?? true);
  }

  async assign(): Promise<Assignment> {
    const all = await this.partitions();
    const starts = await this.begin(all);
    if (all.length === 0 && !("pattern" in this.selection.topics)) {
      const problem = `The broker has no ${this.describe()}.`;
      throw new TriplineError("kafka.no-topic", { problem, fix: "Create it, or check its name." });
    }
    const own = (await this.group?.share(all)) ?? all;
    const [firsts, ends] = await Promise.all([
      this.brokers.offsetsAt(own, EARLIEST),
      this.brokers.offsetsAt(own, LATEST),
    ]);
    const committed = (await this.group?.committed(own)) ?? new Map<string, number>();
    const marks = (await this.memory?.get(own.map(partitionKey))) ?? starts;

    const positions: Offsets = new Map();
    for (const key of own.map(partitionKey)) {
      const known = furthest(committed.get(key), marks.get(key));
      positions.set(key, this.validPosition(key, known, firsts.get(key) ?? 0, ends.get(key) ?? 0));
    }
    await this.group?.commit(new Map([...positions].filter(([key, offset]) => committed.get(key) !== offset)));
    if (marks.size > 0) await this.memory?.store([...marks.keys()].map((key) => ({ key, value: null })));
    return { all, own, positions, ends };
  }

  /** What the trigger's health should say, if anything. */
  warning(all: readonly Partition[]): string | undefined {
    const { topics } = this.selection;
    const missing = "pattern" in topics ? [] : topics.filter((name) => !all.some(({ topic }) => topic === name));
    const warnings = [...missing.map((name) => `The broker has no topic ${name}.`), ...this.gaps.values()];
    if (all.length === 0) warnings.push(`The broker has no ${this.describe()} yet.`);
    return warnings.slice(0, 3).join(" ") || undefined;
  }

  /** How many offsets the whole group has yet to read. */
  async lag(all: readonly Partition[]): Promise<number> {
    const [ends, committed] = await Promise.all([this.brokers.offsetsAt(all, LATEST), this.group?.committed(all)]);
    return [...ends].reduce((sum, [key, end]) => sum + Math.max(0, end - (committed?.get(key) ?? end)), 0);
  }

  private readonly close = (): Promise<void> => {
    this.signal.removeEventListener("abort", this.close);
    this.closing ??= Promise.race([this.group?.leave(), pause(LEAVE_GRACE_MS, undefined, { ref: false })])
      // A member that could not say goodbye is dropped when its session runs out.
      .catch(() => undefined)
      .then(() => this.client.close());
    return this.closing;
  };

  /**
   * Chooses where a new reader begins. A trigger does so once for each topic or pattern that it is given, so
   * partitions and topics that are made later are read from their start.
   */
  private async begin(existing: readonly Partition[]): Promise<Map<string, string>> {
    const { topics, since, partitions } = this.selection;
    const begunKey = (topic: string): string => `begun ${"pattern" in topics ? `/${topics.pattern}/` : topic}`;
    const keys = "pattern" in topics ? [begunKey("")] : topics.map(begunKey);
    const begun = await this.memory?.get(keys);
    const fresh = keys.filter((key) => !begun?.has(key));
    if (fresh.length === 0) return new Map();

    const all = existing.filter(({ topic }) => fresh.includes(begunKey(topic)));
    const isFromLatest = this.group && !partitions && this.client.properties["auto.offset.reset"] === "latest";
    const offsets = await this.brokers.offsetsAt(all, since !== undefined || isFromLatest ? LATEST : EARLIEST);
    if (since !== undefined)
      for (const [key, offset] of await this.brokers.offsetsAt(all, since)) offsets.set(key, offset);

    const starts = new Map([...offsets].map(([key, offset]) => [key, `start ${offset}`]));
    // Of several nodes that begin at once, the first to store its choice wins.
    const unlessSet = (key: string, value = ""): MarkChange => ({ key, value, expect: null });
    const startMarks = [...starts].map(([key, start]) => unlessSet(key, start));
    await this.memory?.store([...startMarks, ...fresh.map((key) => unlessSet(key))]);
    return starts;
  }

  private validPosition(key: string, known: number | undefined, first: number, end: number): number {
    if (known !== undefined && known >= first && known <= end) return known;
    if (known !== undefined && known < first) {
      this.gaps.set(key, `Offsets ${known} to ${first - 1} of ${key} were deleted before they could be read.`);
    } else if (known !== undefined || first > 0) {
      this.gaps.set(
        key,
        `${key} had no valid offset, and is read from ${first}, its earliest. Records may have been lost.`,
      );
    }
    return first;
  }

  private describe(): string {
    const { topics, partitions } = this.selection;
    const which = "pattern" in topics ? `topic that matches ${topics.pattern}` : `topic ${topics.join(", ")}`;
    return partitions ? `partition ${partitions.join(", ")} of ${which}` : which;
  }
}

/** A start counts only where the group has no offset. How far was read counts only where it has: else the topic is new. */
function furthest(committed: number | undefined, mark: string | undefined): number | undefined {
  const [kind, offset] = mark?.split(" ") ?? [];
  if (committed === undefined) return kind === "start" ? Number(offset) : undefined;
  return kind === "read" ? Math.max(committed, Number(offset)) : committed;
}
