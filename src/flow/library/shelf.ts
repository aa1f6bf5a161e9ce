import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type FlowKey, splitFlowKey } from "../../model/execution.ts";
import type { FlowHead } from "../../model/flow-record.ts";
import { type Problem, TriplineError } from "../../model/problem.ts";
import type { MaybePromise } from "../../model/value.ts";
import type { Flow } from "../compiled.ts";
import { type LoadOptions, type LoadResult, loadFlow } from "../load.ts";
import { UnloadableRevision } from "../unloadable.ts";
import { namespaceFolderBeside } from "./flow-file.ts";
import { NAMESPACE_FILES } from "./listing.ts";
import { type FlowRecords, isLive } from "./records.ts";

const EARLIER_REVISIONS_KEPT = 200;

export interface ShelfOptions extends Pick<LoadOptions, "catalogue" | "limits"> {
  records: FlowRecords;
  /** The flows folder. */
  folder?: string;
}

/** This node's compiled copy of what the store holds. */
export class Shelf {
  readonly heads = new Map<FlowKey, FlowHead>();
  readonly flows = new Map<FlowKey, Flow>();
  /** Of the current revisions that were compiled from the store. Errors mean that, say, a plugin is missing here. */
  readonly problems = new Map<FlowKey, Problem[]>();
  private sequence = 0;
  private sorted: readonly Flow[] | undefined;
  private readonly earlier = new Map<string, MaybePromise<Flow>>();

  constructor(private readonly options: ShelfOptions) {}

  /**
   * Catches up with the store, and gives the flows that changed.
   * `compiled` spares compiling a revision that the caller already has.
   */
  async catchUp(compiled: (head: FlowHead) => Flow | undefined): Promise<FlowKey[]> {
    const { records } = this.options;
    const heads = await records.headsSince(this.sequence);
    const results = new Map<FlowKey, LoadResult>();
    for (const head of heads.filter(isLive)) {
      const flow = compiled(head);
      if (flow) results.set(head.flow, { flow: { ...flow, revision: head.revision }, problems: [] });
    }
    const missing = new Map(
      heads.filter((head) => isLive(head) && !results.has(head.flow)).map((head) => [head.flow, head]),
    );
    for (const { flow, revision, source } of await records.revisions([...missing.values()])) {
      results.set(flow, this.compile(source, flow, revision, missing.get(flow)?.file ?? null));
      await setImmediate();
    }
    for (const head of heads) this.shelve(head, results.get(head.flow));
    return heads.map(({ flow }) => flow);
  }

  inOrder(): readonly Flow[] {
    this.sorted ??= [...this.flows.values()].sort((first, second) => (first.key < second.key ? -1 : 1));
    return this.sorted;
  }

  revision(key: FlowKey, revision: number): MaybePromise<Flow> {
    const current = this.flows.get(key);
    if (current?.revision === revision) return current;
    const name = `${revision} ${key}`;
    const known = this.earlier.get(name);
    if (known) return known;

    const fetching = this.fetch(key, revision);
    this.remember(name, fetching);
    fetching.then(
      (flow) => this.remember(name, flow),
      () => this.earlier.delete(name),
    );
    return fetching;
  }

  compile(source: string, key: FlowKey, revision: number, storedFile: string | null): LoadResult {
    const { catalogue, limits, folder } = this.options;
    const file = storedFile === null ? undefined : join(folder ?? "", storedFile);
    const apiFolder = folder && resolve(folder, NAMESPACE_FILES, splitFlowKey(key).namespace);
    return loadFlow(source, {
      catalogue,
      limits,
      revision,
      file,
      namespaceFolder: file ? namespaceFolderBeside(file) : apiFolder,
    });
  }

  private shelve(head: FlowHead, result: LoadResult | undefined): void {
    const key = head.flow;
    this.heads.set(key, head);
    this.sorted = undefined;
    this.sequence = Math.max(this.sequence, head.sequence);
    if (result?.flow) this.flows.set(key, result.flow);
    else this.flows.delete(key);
    if (result?.problems.length) this.problems.set(key, result.problems);
    else this.problems.delete(key);
  }

  private async fetch(key: FlowKey, revision: number): Promise<Flow> {
    const { records } = this.options;
    const [stored] = await records.revisions([{ flow: key, revision }]);
    if (!stored) {
      throw new TriplineError("flow.not-found", {
        kind: "not-found",
        problem: `The flow ${key} has no revision ${revision}.`,
      });
    }
    // Another node may have added the flow a moment ago.
    const head =
      this.heads.get(key) ??
      (await records.headsSince(this.sequence)).find(({ flow }) => flow === key) ??
      this.heads.get(key);
    const { flow, problems, salvage } = this.compile(stored.source, key, revision, head?.file ?? null);
    if (flow) return flow;
    throw new UnloadableRevision(key, revision, problems, salvage);
  }

  private remember(name: string, flow: MaybePromise<Flow>): void {
    this.earlier.set(name, flow);
    const [oldest] = this.earlier.keys();
    if (this.earlier.size > EARLIER_REVISIONS_KEPT && oldest) this.earlier.delete(oldest);
  }
}
