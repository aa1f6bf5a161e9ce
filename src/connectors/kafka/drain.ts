import { TriplineError } from "../../model/problem.ts";
import { type Data, ZonedTime } from "../../model/value.ts";
import { type Offsets, type Partition, partitionKey } from "./brokers.ts";
import type { Decoded, Decoder } from "./decode.ts";
import type { Assignment, Subscription } from "./subscription.ts";

/** Past this, a poll ends early: what cannot be decoded is held in memory. */
const MOST_UNDECODED = 1000;
const LONGEST_STALL_MS = 60_000;

export interface DrainLimits {
  maxRecords?: number;
  /** These two are in milliseconds. */
  maxDuration?: number;
  pollDuration: number;
}

/** One poll: the records that are there, as rows. It commits nothing. */
export class Drain {
  count = 0;
  readonly undecoded: Decoded[] = [];
  /** Where to go on, in the partitions that were read. */
  readonly reached: Offsets = new Map();

  constructor(
    private readonly subscription: Subscription,
    private readonly assignment: Assignment,
    private readonly decode: Decoder,
    private readonly limits: DrainLimits,
  ) {}

  async *rows(): AsyncGenerator<Data> {
    const { own, positions, ends } = this.assignment;
    const { maxRecords = Infinity, maxDuration = Infinity, pollDuration } = this.limits;
    const startedAt = performance.now();
    const elapsed = (): number => performance.now() - startedAt;
    let advancedAt = startedAt;
    const advance = (key: string, offset: number): void => {
      if (offset <= (positions.get(key) ?? 0)) return;
      this.reached.set(key, offset);
      positions.set(key, offset);
      advancedAt = performance.now();
    };

    do {
      const behind = own.filter(
        (each) => (positions.get(partitionKey(each)) ?? 0) < (ends.get(partitionKey(each)) ?? 0),
      );
      const waitsForFirst = this.reached.size === 0 && elapsed() < pollDuration;
      const wanted = behind.length === 0 && waitsForFirst ? own : behind;
      if (wanted.length === 0) return;
      if (performance.now() - advancedAt > pollDuration + LONGEST_STALL_MS) throw stalled(wanted);
      const fetches = [...Map.groupBy(wanted, ({ leader }) => leader).values()].map((partitions) =>
        this.subscription.brokers.fetch(partitions, positions),
      );
      const fetched = await Promise.all(fetches).catch((error: unknown) => {
        throw this.subscription.explain(error);
      });
      for (const { partition, records, next } of fetched.flat()) {
        for (const decoded of await this.decode(partition, records)) {
          if (this.count >= maxRecords || this.undecoded.length >= MOST_UNDECODED) return;
          advance(partitionKey(partition), decoded.data.offset + 1);
          if (decoded.error !== undefined) this.undecoded.push(decoded);
          if (decoded.error !== undefined || decoded.filteredBy) continue;
          this.count++;
          yield rowOf(decoded);
        }
        advance(partitionKey(partition), next);
      }
    } while (this.count < maxRecords && elapsed() < maxDuration);
  }
}

function stalled(partitions: Partition[]): TriplineError {
  return new TriplineError("kafka.stalled", {
    problem: `The broker has more records in ${partitions.map(partitionKey).join(", ")}, but has sent none for a minute.`,
    fix: "Check its quotas and its tiered storage. Nothing was committed.",
    kind: "unavailable",
  });
}

export function rowOf({ data }: Decoded): Data {
  return { ...data, timestamp: new ZonedTime(data.timestamp, "UTC") };
}
