import type { FlowChange, FlowHead, FlowRevision } from "../../model/flow-record.ts";
import type { AnyTable, Table } from "../table.ts";
import type { Work } from "../work.ts";

const heads: Table<FlowHead, "flow"> = {
  name: "flows",
  key: ["flow"],
  columns: {
    flow: "text",
    revision: "integer",
    hash: "text",
    file: "text?",
    removedAt: "integer?",
    sequence: "integer",
  },
  indexes: [{ name: "by_sequence", columns: ["sequence"] }],
};

const revisions: Table<FlowRevision, "flow" | "revision"> = {
  name: "flow_revisions",
  key: ["flow", "revision"],
  columns: { flow: "text", revision: "integer", hash: "text", savedAt: "integer", savedBy: "text?", source: "text" },
};

/** One row. Its lock orders the commits that change flows, so a reader who asks "what is new?" misses none. */
const counter: Table<{ id: number; sequence: number }, "id"> = {
  name: "flow_counter",
  key: ["id"],
  columns: { id: "integer", sequence: "integer" },
};

const views: Table<{ node: string; hashes: string }, "node"> = {
  name: "flow_views",
  key: ["node"],
  columns: { node: "text", hashes: "text" },
};

export const flowTables: AnyTable[] = [heads, revisions, counter, views];

export interface ChangeFlow extends FlowChange {
  kind: "changeFlow";
}

/** Each result is false when someone else changed that flow first. */
export async function changeFlow(changes: ChangeFlow[], { transaction, now }: Work): Promise<boolean[]> {
  await transaction.insert(counter, [{ id: 1, sequence: 1 }], { add: ["sequence"] });
  const [{ sequence } = { sequence: 1 }] = await transaction.find(counter, [{ id: 1 }]);
  const stored = new Map((await transaction.find(heads, changes)).map((head) => [head.flow, head]));
  const changed = new Map<string, FlowHead>();
  const added: FlowRevision[] = [];

  const results = changes.map(({ flow, after, content }) => {
    const head = stored.get(flow);
    if (changed.has(flow) || (head?.sequence ?? 0) !== after) return false;
    if (!content) {
      if (head) changed.set(flow, { ...head, removedAt: now, sequence });
      return true;
    }
    const { source, hash, savedBy, file } = content;
    const revision = (head?.revision ?? 0) + (head?.hash === hash ? 0 : 1);
    if (revision !== head?.revision) added.push({ flow, revision, source, hash, savedAt: now, savedBy });
    changed.set(flow, { flow, revision, hash, file, removedAt: null, sequence });
    return true;
  });
  await transaction.insert(revisions, added);
  await transaction.insert(heads, [...changed.values()], "replace");
  return results;
}

export interface ShareFolderView {
  kind: "shareFolderView";
  node: string;
  /** JSON of a `FolderView`. */
  hashes: string;
}

export async function shareFolderView(changes: ShareFolderView[], { transaction }: Work): Promise<undefined> {
  const gone = await transaction.query<{ node: string }>(
    `SELECT node FROM flow_views WHERE node NOT IN (SELECT id FROM nodes) ${transaction.skipLocked}`,
  );
  await transaction.remove(views, gone);
  await transaction.insert(views, changes.slice(-1), "replace");
}
