import { type IdentityRow, identities } from "../schema.ts";
import { takenInBulk } from "../serials.ts";
import type { Work } from "../work.ts";

export interface Identity {
  key: string;
  /** Null keeps it for ever. */
  keepUntil: number | null;
  /** Set for a user's `dedupe` key, which stops counting after this long even if it is still stored. */
  window?: number;
  /** Set for a key from `serialKey`, whose event may also have been taken in bulk. */
  isSerial?: true;
}

/** The identities that one rule checks and records. */
export class IdentityBook {
  private readonly known = new Map<string, IdentityRow>();
  private readonly recorded = new Map<string, IdentityRow>();

  constructor(private readonly work: Work) {}

  async load(wanted: Identity[]): Promise<void> {
    const { transaction, now } = this.work;
    const serials = wanted.filter(({ isSerial }) => isSerial).map(({ key }) => key);
    const [rows, inBulk] = await Promise.all([transaction.find(identities, wanted), takenInBulk(transaction, serials)]);
    for (const key of inBulk) {
      this.known.set(key, { key, eventId: null, executionId: null, seenAt: now, keepUntil: now });
    }
    for (const row of rows) this.known.set(row.key, row);
  }

  /** The record of the first delivery, if there was one. */
  seen({ key, window = Infinity }: Identity): IdentityRow | undefined {
    const row = this.known.get(key);
    return row && this.work.now - row.seenAt < window ? row : undefined;
  }

  record({ key, keepUntil }: Identity, eventId: string | null, executionId: string | null): void {
    const row = { key, eventId, executionId, seenAt: this.work.now, keepUntil };
    this.known.set(key, row);
    this.recorded.set(key, row);
  }

  flush(): Promise<void> {
    return this.work.transaction.insert(identities, [...this.recorded.values()], "replace");
  }
}
