import type { MarkChange } from "../../model/event.ts";
import type { Transaction } from "../dialect.ts";
import { type MarkRow, marks } from "../schema.ts";

type Changed = Omit<MarkRow, "value"> & { value: string | null };

/** The marks that one rule checks and changes. */
export class MarkBook {
  private readonly wanted: Pick<MarkRow, "scope" | "key">[] = [];
  private readonly values = new Map<string, string | null>();
  private readonly changed = new Map<string, Changed>();

  constructor(private readonly transaction: Transaction) {}

  /** Names changes that will be applied, so that `load` can fetch what they expect. */
  announce(scope: string, changes: MarkChange[] = []): void {
    for (const { key, expect } of changes) if (expect !== undefined) this.wanted.push({ scope, key });
  }

  async load(): Promise<void> {
    const rows = await this.transaction.find(marks, this.wanted);
    for (const { scope, key, value } of rows) this.values.set(`${scope} ${key}`, value);
  }

  /** Applies all of the changes, or none if any does not find what it expects. */
  apply(scope: string, changes: MarkChange[]): boolean {
    const holds = ({ key, expect }: MarkChange): boolean =>
      expect === undefined || expect === (this.values.get(`${scope} ${key}`) ?? null);
    if (!changes.every(holds)) return false;
    for (const { key, value } of changes) {
      this.values.set(`${scope} ${key}`, value);
      this.changed.set(`${scope} ${key}`, { scope, key, value });
    }
    return true;
  }

  async flush(): Promise<void> {
    const rows = [...this.changed.values()];
    const kept = rows.filter((row): row is MarkRow => row.value !== null);
    const forgotten = rows.filter((row) => row.value === null);
    await this.transaction.insert(marks, kept, "replace");
    await this.transaction.remove(marks, forgotten);
  }
}
