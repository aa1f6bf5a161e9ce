import type { FlowKey } from "../model/execution.ts";
import type { FlowLimits } from "../model/gates.ts";
import type { Transaction } from "./dialect.ts";
import type { Table } from "./table.ts";

interface GateLimitsRow {
  flow: FlowKey;
  /** JSON of `FlowLimits`. */
  limits: string;
}

export const gateLimits: Table<GateLimitsRow, "flow"> = {
  name: "gate_limits",
  key: ["flow"],
  narrow: true,
  columns: { flow: "text", limits: "text" },
};

/** Each flow's limits as they are now. A waiting job knows only those of its own revision, and these overrule them. */
export class LimitBook {
  private readonly known = new Map<FlowKey, FlowLimits | undefined>();

  constructor(private readonly transaction: Transaction) {}

  async load(flows: Iterable<FlowKey>): Promise<void> {
    const missing = [...new Set(flows)].filter((flow) => !this.known.has(flow)).map((flow) => ({ flow }));
    for (const { flow } of missing) this.known.set(flow, undefined);
    const rows = await this.transaction.find(gateLimits, missing);
    for (const { flow, limits } of rows) this.known.set(flow, JSON.parse(limits));
  }

  get(flow: FlowKey): FlowLimits | undefined {
    return this.known.get(flow);
  }

  async replace(changed: Map<FlowKey, FlowLimits>): Promise<void> {
    for (const [flow, limits] of changed) this.known.set(flow, limits);
    const rows = [...changed].map(([flow, limits]) => ({ flow, limits: JSON.stringify(limits) }));
    await this.transaction.insert(gateLimits, rows, "replace");
  }
}
