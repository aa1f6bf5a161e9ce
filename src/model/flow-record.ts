import type { FlowKey } from "./execution.ts";

/** What the store says a flow is now. It stays when the flow is removed, so that revisions go on counting. */
export interface FlowHead {
  flow: FlowKey;
  revision: number;
  /** Of that revision's source. */
  hash: string;
  /** Below the flows folder, with `/` between folders. Null for a flow that belongs to the API. */
  file: string | null;
  removedAt: number | null;
  /** Grows with every change to any flow, in the order in which the changes were committed. */
  sequence: number;
}

export interface FlowRevision {
  flow: FlowKey;
  revision: number;
  source: string;
  hash: string;
  savedAt: number;
  /** The person or token, for a revision saved through the API. */
  savedBy: string | null;
}

export interface FlowChange {
  flow: FlowKey;
  /** The `sequence` of the head that this was decided on, or 0 for none. If that has moved on, nothing changes. */
  after: number;
  /** Null removes the flow. */
  content: (Pick<FlowRevision, "source" | "hash" | "savedBy"> & Pick<FlowHead, "file">) | null;
}

/** The hash of each flow as one node's flows folder has it. */
export type FolderView = Record<FlowKey, string>;
