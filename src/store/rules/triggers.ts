import type { FlowKey } from "../../model/execution.ts";
import { type TriggerRow, triggers } from "../schema.ts";
import type { Work } from "../work.ts";

export interface TriggerRef {
  flow: FlowKey;
  triggerId: string;
}

export function blankTrigger({ flow, triggerId }: TriggerRef): TriggerRow {
  return {
    flow,
    triggerId,
    pausedBecause: null,
    holdsBecause: null,
    failingSince: null,
    stuckJobId: null,
    lastSuccess: null,
    lastError: null,
    lastErrorAt: null,
    warning: null,
    lastEventAt: null,
    missing: null,
    next: null,
    lag: null,
  };
}

/** The trigger rows that one transaction reads and changes. A trigger gets its row with its first change. */
export class TriggerBook {
  /** By flow, then by trigger. */
  private readonly rows = new Map<FlowKey, Map<string, TriggerRow>>();
  private readonly changed = new Set<TriggerRow>();

  constructor(private readonly work: Work) {}

  async load(wanted: TriggerRef[]): Promise<void> {
    const missing: TriggerRow[] = [];
    for (const trigger of wanted) if (!this.find(trigger)) missing.push(this.get(trigger));
    for (const row of await this.work.transaction.find(triggers, missing)) this.put(row);
  }

  get(trigger: TriggerRef): TriggerRow {
    return this.find(trigger) ?? this.put(blankTrigger(trigger));
  }

  edit(trigger: TriggerRef): TriggerRow {
    const row = this.get(trigger);
    this.changed.add(row);
    return row;
  }

  /** To the second, which spares a busy trigger a write in every commit. */
  noteEvent(trigger: TriggerRef): TriggerRow {
    const row = this.get(trigger);
    if (Math.abs(this.work.now - (row.lastEventAt ?? 0)) < 1000) return row;
    row.lastEventAt = this.work.now;
    row.lastSuccess = this.work.now;
    row.missing = null;
    this.changed.add(row);
    return row;
  }

  flush(): Promise<void> {
    const changed = [...this.changed];
    this.changed.clear();
    return this.work.transaction.insert(triggers, changed, "replace");
  }

  private find({ flow, triggerId }: TriggerRef): TriggerRow | undefined {
    return this.rows.get(flow)?.get(triggerId);
  }

  private put(row: TriggerRow): TriggerRow {
    this.rows.getOrInsertComputed(row.flow, () => new Map()).set(row.triggerId, row);
    return row;
  }
}
