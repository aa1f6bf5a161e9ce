import type { Records } from "../checker/records.ts";

const LEFT_OUT_EVERY = 200;
const BOTH_CALLS_EVERY = 7;

export interface TestEvent {
  /** Counts within its source. */
  n: number;
  /** No other event has the same. */
  text: string;
  /** Its sender spoils it in the way of its source, so that it must get an outcome and run nothing. */
  isLeftOut: boolean;
  /** In the flows that take the bulk of the events, it calls the sink only once. */
  isBrief: boolean;
}

/** Makes the events, and knows which of them have yet to reach the sink. */
export class Ledger {
  /** By their texts. It only paces the run: the checker goes by the records. */
  readonly awaited = new Set<string>();
  /** Items in the senders' hands. */
  unsent = 0;
  isClosed = false;
  private readonly counts = new Map<string, number>();

  constructor(
    readonly records: Records,
    private readonly texts: string[],
  ) {}

  issue(source: string, count: number): TestEvent[] {
    const first = this.counts.get(source) ?? 0;
    this.counts.set(source, first + count);
    return Array.from({ length: count }, (_, index) => {
      const n = first + index;
      const text = `${source} ${n} ${this.texts[n % this.texts.length]}`;
      const isLeftOut = n % LEFT_OUT_EVERY === 1;
      if (!isLeftOut) this.awaited.add(text);
      return { n, text, isLeftOut, isBrief: n % BOTH_CALLS_EVERY !== 0 };
    });
  }

  /** `leftOutAs` is the outcome that this source's spoilt events must get. */
  noteSent(
    source: string,
    name: string,
    { text, isLeftOut }: Pick<TestEvent, "text" | "isLeftOut">,
    leftOutAs: string,
    certain = true,
  ): void {
    const outcome = isLeftOut ? leftOutAs : "STARTED";
    this.records.add("sent", { source, event: name, text, outcome, certain: Number(certain) });
  }
}
