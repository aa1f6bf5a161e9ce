import { createHash } from "node:crypto";
import type { FlowKey } from "../../model/execution.ts";
import type { FlowChange, FlowHead, FlowRevision, FolderView } from "../../model/flow-record.ts";

/** The store, as far as the library needs it. */
export interface FlowRecords {
  /** Whether other nodes use it too. */
  readonly shared: boolean;
  headsSince(sequence: number): Promise<FlowHead[]>;
  /** Leaves out any that does not exist. */
  revisions(wanted: { flow: FlowKey; revision: number }[]): Promise<FlowRevision[]>;
  history(flow: FlowKey): Promise<FlowRevision[]>;
  /** Those of the flows that have had this content in some revision. */
  thatHad(contents: { flow: FlowKey; hash: string }[]): Promise<FlowKey[]>;
  /** False when someone else changed the flow first. */
  change(change: FlowChange): Promise<boolean>;
  /** Tells the other nodes what this one's folder holds. Costs nothing if they know that very object already. */
  shareView(view: FolderView): Promise<void>;
  /** Of the other nodes that are alive. */
  otherViews(): Promise<FolderView[]>;
}

export function hashOf(source: string): string {
  return createHash("sha256").update(source).digest("base64url").slice(0, 22);
}

export function isLive(head: FlowHead | undefined): head is FlowHead {
  return head !== undefined && head.removedAt === null;
}
