import type { FlowKey } from "../model/execution.ts";
import type { FlowLimits } from "../model/gates.ts";
import type { Reader, Transaction } from "./dialect.ts";
import type { Table } from "./table.ts";

export interface StoredLimits extends FlowLimits {
  revision: number;
  /** The live executions are being given this revision's gates. Meanwhile the flow's gates let nobody in. */
  isRegating: boolean;
}

interface GateLimitsRow {
  flow: FlowKey;
  /** JSON of `StoredLimits`. */
  limits: string;
}

export const gateLimits: Table<GateLimitsRow, "flow"> = {
  name: "gate_limits",
  key: ["flow"],
  narrow: true,
  columns: { flow: "text", limits: "text" },
};

/** The revision whose gates a flow's live executions have yet to be given, if there is one. */
export async function regatingTo(read: Reader, flow: FlowKey): Promise<number | undefined> {
  const [row] = await read.query<GateLimitsRow>("SELECT * FROM gate_limits WHERE flow = :flow", { flow });
  const limits: StoredLimits | undefined = row && JSON.parse(row.limits);
  return limits?.isRegating ? limits.revision : undefined;
}

/** Each flow's limits as they are now. A waiting job knows only those of its own revision, and these overrule them. */
export class LimitBook {
  private readonly known = new Map<FlowKey, StoredLimits | undefined>();

  constructor(private readonly transaction: Transaction) {}

  async load(flows: Iterable<FlowKey>): Promise<void> {
    const missing = [...new Set(flows)].filter((flow) => !this.known.has(flow)).map((flow) => ({ flow }));
    for (const { flow } of missing) this.known.set(flow, undefined);
    const rows = await this.transaction.find(gateLimits, missing);
    for (const { flow, limits } of rows) this.known.set(flow, JSON.parse(limits));
  }

  get(flow: FlowKey): StoredLimits | undefined {
    return this.known.get(flow);
  }

  isRegating(flow: FlowKey): boolean {
    return this.get(flow)?.isRegating === true;
  }

  async endRegating(flow: FlowKey): Promise<void> {
    const limits = this.get(flow);
    if (limits) await this.replace(new Map([[flow, { ...limits, isRegating: false }]]));
  }

  async replace(changed: Map<FlowKey, StoredLimits>): Promise<void> {
    for (const [flow, limits] of changed) this.known.set(flow, limits);
    const rows = [...changed].map(([flow, limits]) => ({ flow, limits: JSON.stringify(limits) }));
    await this.transaction.insert(gateLimits, rows, "replace");
  }
}
