import { join } from "node:path";
import type { FlowKey } from "../../model/execution.ts";
import type { FlowHead } from "../../model/flow-record.ts";
import { isError } from "../../model/problem.ts";
import { dependencyProblems, type FlowLookup } from "../dependencies.ts";
import type { Claims, FileReport } from "./claims.ts";

/** Treats a changed file that would close a cycle of dependencies as broken, so that its flow stays as it is. */
export function withoutCycles(
  { claims, reports }: Claims,
  { folder, heads, stored }: { folder: string; heads: ReadonlyMap<FlowKey, FlowHead>; stored: FlowLookup },
): Claims {
  // A flow whose file is gone is about to be removed.
  const proposed: FlowLookup = (key) =>
    claims.get(key)?.content?.flow ?? (claims.has(key) || heads.get(key)?.file === null ? stored(key) : undefined);

  const refused: FileReport[] = [];
  const accepted = new Map(claims);
  for (const [key, { file, content }] of claims) {
    if (!content || content.flow.source === stored(key)?.source) continue;
    const problems = dependencyProblems(content.flow, proposed).filter(isError);
    if (problems.length === 0) continue;
    accepted.set(key, { file });
    refused.push({ file: join(folder, file), flow: key, problems });
  }
  return { claims: accepted, reports: [...reports, ...refused] };
}
