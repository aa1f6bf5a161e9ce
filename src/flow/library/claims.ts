import { join } from "node:path";
import { type FlowKey, flowKey } from "../../model/execution.ts";
import type { FlowHead } from "../../model/flow-record.ts";
import type { Problem } from "../../model/problem.ts";
import type { Flow } from "../compiled.ts";
import type { Finding } from "../problems.ts";
import { definedTwice, refused } from "./flow-file.ts";
import type { FlowFolder } from "./folder.ts";
import { hashOf, isLive } from "./records.ts";

/** The file that speaks for a flow. Without `content` it is broken or out of sight, and the flow stays as it is. */
export interface Claim {
  file: string;
  content?: { flow: Flow; hash: string };
}

export interface FileReport {
  /** Undefined for a flow that belongs to the API. */
  file: string | undefined;
  /** The flow that the file is, or last was. */
  flow: FlowKey | undefined;
  problems: Problem[];
}

export interface Claims {
  claims: Map<FlowKey, Claim>;
  /** Only of the files that have problems. */
  reports: FileReport[];
}

const hashes = new WeakMap<Flow, string>();

/** Works out which file speaks for which flow. Of two files with one id, the one that had it keeps it. */
export function claimsOf(folder: FlowFolder, heads: ReadonlyMap<FlowKey, FlowHead>): Claims {
  const claims = new Map<FlowKey, Claim>();
  const lastFlowOf = new Map<string, FlowKey>();
  for (const head of heads.values()) {
    if (!isLive(head) || head.file === null) continue;
    const loaded = folder.files.get(head.file);
    const keeps = loaded ? !loaded.flow || loaded.flow.key === head.flow : folder.isOutOfSight(head.file);
    if (!keeps) continue;
    claims.set(head.flow, claimBy(head.file, loaded?.flow));
    lastFlowOf.set(head.file, head.flow);
  }

  const reports: FileReport[] = [];
  const report = (file: string, flow: FlowKey | undefined, problems: Problem[], finding?: Finding): void => {
    const path = join(folder.path, file);
    const all = [...(finding ? refused(path, finding).problems : []), ...problems];
    if (all.length > 0) reports.push({ file: path, flow, problems: all });
  };
  for (const [path, cause] of folder.unreadable) report(path, undefined, [], unreadableFolder(cause));
  if (folder.seemsUnmounted && claims.size > 0) report("", undefined, [], EMPTY_FOLDER);
  for (const [file, { flow, name, problems }] of [...folder.files].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const key = lastFlowOf.get(file) ?? (name && flowKey(name.namespace, name.id));
    if (key && !claims.has(key)) claims.set(key, claimBy(file, flow));
    const owner = key && claims.get(key)?.file;
    const head = key ? heads.get(key) : undefined;
    if (key && owner && owner !== file) report(file, key, problems, definedTwice(key, join(folder.path, owner)));
    else report(file, key, problems, isLive(head) && head.file === null ? madeThroughApi(head.flow) : undefined);
  }
  return { claims, reports };
}

function claimBy(file: string, flow: Flow | undefined): Claim {
  if (!flow) return { file };
  const hash = hashes.getOrInsertComputed(flow, () => hashOf(flow.source));
  return { file, content: { flow, hash } };
}

const EMPTY_FOLDER: Finding = {
  code: "flow.empty-folder",
  problem: "The folder is empty, as when its volume is not mounted, so the flows that came from it stay as they are.",
  fix: "Check --flows and the mount. To remove all those flows, put any file in the folder, such as .keep.",
};

function unreadableFolder(cause: string): Finding {
  return {
    code: "flow.unreadable",
    problem: `The folder cannot be read, so any flows that came from it stay as they are: ${cause}.`,
    fix: "Check --flows and the folder's permissions. `tripline init` makes a folder with starter flows.",
  };
}

function madeThroughApi(key: FlowKey): Finding {
  return {
    code: "flow.owned-by-api",
    problem: `The flow ${key} was made through the API, and a file does not overwrite it.`,
    fix: 'Delete that flow, and this file takes over. Or change the file\'s "id".',
  };
}
