import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Document } from "yaml";
import type { Flow } from "../flow/compiled.ts";
import { checkDependencies } from "../flow/dependencies.ts";
import { flowKeys } from "../flow/keys/flow.ts";
import { type LoadOptions, type LoadResult, loadFlow } from "../flow/load.ts";
import { isError, type Problem, TriplineError } from "../model/problem.ts";
import type { Draft } from "./draft.ts";
import type { Findings } from "./findings.ts";

export interface Destination extends Pick<LoadOptions, "catalogue" | "limits"> {
  out: string;
  namespace: string;
  /** Replaces files that are there already. */
  force?: boolean;
}

export interface ImportedFlow {
  id: string;
  file: string;
  from: string;
  disabled: boolean;
}

export interface ImportReport {
  flows: ImportedFlow[];
  /** An error is about something that was not imported. */
  problems: Problem[];
  passedOver: string[];
  /** The service's variables that the flows read. */
  needs: string[];
}

export function loadDraft(draft: Draft, destination: Destination): LoadResult {
  return loadFlow(sourceOf(draft, destination.namespace), { ...destination, file: draft.id });
}

export function checkNamespace(namespace: string): void {
  const [issue] = flowKeys.shape.namespace.safeParse(namespace).error?.issues ?? [];
  if (!issue) return;
  throw new TriplineError("import.bad-namespace", { problem: `"${namespace}" is no namespace.`, fix: issue.message });
}

/** Writes the drafts that are valid flows, alone and together. */
export function writeFlows(findings: Findings, destination: Destination): ImportReport {
  if (findings.drafts.length === 0 && !findings.problems.some(isError)) {
    const problem = "No trigger or job was found.";
    findings.problems.push({ code: "import.nothing-found", severity: "error", problem, fix: "Check the paths." });
  }
  const loaded = findings.drafts.map((draft) => ({ draft, ...loadDraft(draft, destination) }));
  const flows = loaded.map(({ flow }) => flow).filter((flow): flow is Flow => flow !== undefined);
  const betweenFlows = Map.groupBy(checkDependencies(flows), ({ at }) => at?.file);
  const written: ImportedFlow[] = [];
  const needs = new Set<string>();

  for (const { draft, flow, problems: own } of loaded) {
    const problems = [...own, ...(betweenFlows.get(draft.id) ?? [])].map((problem) => ({
      ...problem,
      at: draft.at,
      problem: `${draft.subject}: ${problem.problem}`,
    }));
    findings.problems.push(...problems);
    if (!flow || problems.some(isError)) continue;

    const file = findings.attempt(draft.at, draft.subject, () => writeDraft(draft, destination));
    if (file === undefined) continue;
    findings.problems.push(...draft.warnings);
    written.push({ id: draft.id, file, from: draft.at.file, disabled: flow.triggers.some((one) => one.disabled) });
    for (const name of draft.needs) needs.add(name);
  }
  return { flows: written, problems: findings.problems, passedOver: findings.passedOver, needs: [...needs].sort() };
}

function writeDraft(draft: Draft, { out, namespace, force }: Destination): string {
  const file = join(out, `${draft.id}.yaml`);
  const source = sourceOf(draft, namespace);
  if (!force && existsSync(file) && readFileSync(file, "utf8") !== source) {
    throw new TriplineError("import.file-exists", {
      problem: `${file} is there already, with other content, and was kept.`,
      fix: "Add --force to replace it, or choose another --out.",
    });
  }
  mkdirSync(out, { recursive: true });
  // A service may be following the folder, and passes over dot-files.
  const unfinished = join(out, `.${draft.id}.${process.pid}.tmp`);
  writeFileSync(unfinished, source);
  renameSync(unfinished, file);
  return file;
}

function sourceOf({ id, flow, warnings }: Draft, namespace: string): string {
  const document = new Document({ id, namespace, ...flow }, { aliasDuplicateObjects: false });
  const notes = warnings.flatMap(({ problem, fix }) => (fix ? [problem, `Fix: ${fix}`] : [problem]));
  // A line break in a comment would let an imported name write keys of the flow.
  document.commentBefore = notes.map((note) => ` ${note.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}`).join("\n") || null;
  return document.toString({ lineWidth: 0 });
}
