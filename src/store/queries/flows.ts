import type { FlowKey } from "../../model/execution.ts";
import type { FlowHead, FlowRevision, FolderView } from "../../model/flow-record.ts";
import type { Reader } from "../dialect.ts";

export function flowHeadsSince(read: Reader, sequence: number): Promise<FlowHead[]> {
  return read.query("SELECT * FROM flows WHERE sequence > :sequence", { sequence });
}

export function findFlowRevisions(
  read: Reader,
  wanted: { flow: FlowKey; revision: number }[],
): Promise<FlowRevision[]> {
  return read.queryEach(
    "SELECT * FROM flow_revisions WHERE flow = :flow AND revision = :revision",
    wanted.map(({ flow, revision }) => ({ flow, revision })),
  );
}

/** Oldest first. */
export function flowHistory(read: Reader, flow: FlowKey): Promise<FlowRevision[]> {
  return read.query("SELECT * FROM flow_revisions WHERE flow = :flow ORDER BY revision", { flow });
}

/** Those of the flows that have had this content in some revision. */
export async function flowsThatHad(read: Reader, contents: { flow: FlowKey; hash: string }[]): Promise<FlowKey[]> {
  const sql = "SELECT flow FROM flow_revisions WHERE flow = :flow AND hash = :hash LIMIT 1";
  const rows = await read.queryEach<{ flow: FlowKey }>(
    sql,
    contents.map(({ flow, hash }) => ({ flow, hash })),
  );
  return rows.map(({ flow }) => flow);
}

export async function otherFolderViews(read: Reader, node: string): Promise<FolderView[]> {
  const sql = "SELECT hashes FROM flow_views WHERE node <> :node AND node IN (SELECT id FROM nodes)";
  const rows = await read.query<{ hashes: string }>(sql, { node });
  return rows.map(({ hashes }) => JSON.parse(hashes));
}
