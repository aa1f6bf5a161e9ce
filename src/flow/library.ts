import type { Clock } from "../model/clock.ts";
import type { FlowKey } from "../model/execution.ts";
import type { FlowChange, FlowHead, FlowRevision } from "../model/flow-record.ts";
import type { Logger } from "../model/log.ts";
import { describeError, describeProblem, isError, type Problem } from "../model/problem.ts";
import type { MaybePromise } from "../model/value.ts";
import type { Flow, Flows } from "./compiled.ts";
import { dependencyProblems } from "./dependencies.ts";
import { type Claims, claimsOf, type FileReport } from "./library/claims.ts";
import { withoutCycles } from "./library/cycles.ts";
import { loadFlowFile } from "./library/flow-file.ts";
import { FlowFolder, SETTLE_MS } from "./library/folder.ts";
import { Pacer } from "./library/pacer.ts";
import { Publisher } from "./library/publisher.ts";
import { hashOf } from "./library/records.ts";
import { checkEdit, type Edit, InvalidFlow } from "./library/refusals.ts";
import { Shelf, type ShelfOptions } from "./library/shelf.ts";
import { type LoadResult, loadFlow } from "./load.ts";

export interface LibraryOptions extends ShelfOptions {
  clock: Clock;
  logger: Logger;
}

const CATCH_UP_MS = 1000;
/** Lets a burst of hints share one scan. */
const HINT_DELAY_MS = 100;

// Most changes are hinted at once. Scans are for the mounts that give no hints, and thin out as the folder grows.
const SHORTEST_SCAN_PAUSE_MS = 2000;
const SCAN_PAUSE_PER_FILE_MS = 10;

/**
 * The flows that this node knows. The store says what each flow is. The folder and the API only propose changes to
 * the store, and every node, the proposing one too, learns of them from there.
 */
export class Library implements Flows {
  private readonly shelf: Shelf;
  private readonly publisher: Publisher;
  private readonly folder: FlowFolder | undefined;
  private local: Claims = { claims: new Map(), reports: [] };
  /** The folder or the store has changed since the two were last compared. */
  private outOfStep = true;
  private readonly listeners: ((key: FlowKey) => void)[] = [];
  private readonly scans = new Pacer(() => this.scanInBackground());
  private readonly catchUps = new Pacer(() => this.catchUpInBackground());
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: LibraryOptions) {
    const { folder, records, clock } = options;
    this.shelf = new Shelf(options);
    this.publisher = new Publisher(records, clock);
    if (folder === undefined) return;
    this.folder = new FlowFolder(
      folder,
      (file) => loadFlowFile(file, options),
      () => this.scans.within(HINT_DELAY_MS),
    );
  }

  /** Resolves once the store and the folder are loaded, and follows both from then on. */
  async start(): Promise<void> {
    await this.refresh();
    if (this.folder) this.scans.within(SHORTEST_SCAN_PAUSE_MS);
    if (this.options.records.shared) this.catchUps.within(CATCH_UP_MS);
  }

  async stop(): Promise<void> {
    this.scans.stop();
    this.catchUps.stop();
    await this.turn;
    this.folder?.close();
  }

  /** Looks at the folder and the store now, and takes every file as fully written. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.scan(true));
  }

  /** Learns now of what other nodes have saved, which otherwise takes up to a second. */
  catchUp(): Promise<void> {
    return this.inTurn(() => this.reconcile());
  }

  current(key: FlowKey): Flow | undefined {
    return this.shelf.flows.get(key);
  }

  all(): readonly Flow[] {
    return this.shelf.inOrder();
  }

  revision(key: FlowKey, revision: number): MaybePromise<Flow> {
    return this.shelf.revision(key, revision);
  }

  /** Oldest first, also of a removed flow. */
  history(key: FlowKey): Promise<FlowRevision[]> {
    return this.options.records.history(key);
  }

  onChange(listener: (key: FlowKey) => void): void {
    this.listeners.push(listener);
  }

  /** Every file and stored flow that has errors or warnings now. */
  problems(): FileReport[] {
    const stored = [...this.shelf.problems].filter(([flow]) => !this.local.claims.get(flow)?.content);
    return [
      ...this.local.reports,
      ...stored.map(([flow, problems]) => ({ file: this.current(flow)?.file, flow, problems })),
    ];
  }

  /** Loads a flow without saving it. */
  check(source: string): LoadResult {
    const { catalogue, limits } = this.options;
    const loaded = loadFlow(source, { catalogue, limits });
    const amongOthers = loaded.flow ? dependencyProblems(loaded.flow, (key) => this.current(key)) : [];
    const isRefused = amongOthers.some(isError);
    return { ...loaded, flow: isRefused ? undefined : loaded.flow, problems: [...loaded.problems, ...amongOthers] };
  }

  /** Stores a flow that belongs to the API. Unchanged text makes no new revision. Throws `InvalidFlow`, or a conflict. */
  async save(source: string, edit: Edit = {}): Promise<{ flow: Flow; problems: Problem[] }> {
    const { flow, problems } = this.check(source);
    if (!flow) throw new InvalidFlow(problems);
    const content = { source, hash: hashOf(source), file: null, savedBy: edit.by ?? null };
    const head = await this.change(flow.key, content, edit);
    return { flow: await this.revision(flow.key, head.revision), problems };
  }

  /** Removes a flow that belongs to the API. Its accepted work finishes, and its state and revisions stay. */
  async remove(key: FlowKey, edit: Pick<Edit, "expectedRevision"> = {}): Promise<void> {
    await this.change(key, null, { ...edit, key });
  }

  /** Takes one file, for a service with no flows folder such as that of `tripline run`. Throws `InvalidFlow`. */
  async addFile(file: string): Promise<{ flow: Flow; problems: Problem[] }> {
    const { flow, problems } = loadFlowFile(file, this.options);
    if (!flow) throw new InvalidFlow(problems);
    const head = await this.change(flow.key, { source: flow.source, hash: hashOf(flow.source), file, savedBy: null });
    return { flow: await this.revision(flow.key, head.revision), problems };
  }

  private change(key: FlowKey, content: FlowChange["content"], edit?: Edit): Promise<FlowHead> {
    return this.inTurn(async () => {
      for (let stored = false; !stored;) {
        await this.learn();
        const head = this.shelf.heads.get(key);
        if (edit) checkEdit(key, head, edit);
        stored = await this.options.records.change({ flow: key, after: head?.sequence ?? 0, content });
      }
      await this.reconcile();
      return this.shelf.heads.get(key) as FlowHead;
    });
  }

  private async scan(atOnce: boolean): Promise<void> {
    if (await this.folder?.scan(atOnce)) this.outOfStep = true;
    await this.reconcile();
  }

  private async reconcile(): Promise<void> {
    await this.learn();
    while (this.folder && (this.outOfStep || this.publisher.isWaiting)) {
      const { heads } = this.shelf;
      const surroundings = { folder: this.folder.path, heads, stored: (key: FlowKey) => this.current(key) };
      this.takeClaims(withoutCycles(claimsOf(this.folder, heads), surroundings));
      const changed = await this.publisher.publish(this.local.claims, this.shelf.heads);
      this.outOfStep = false;
      if (!changed) break;
      await this.learn();
    }
  }

  private async learn(): Promise<void> {
    const changed = await this.shelf.catchUp(({ file, hash }) => {
      const flow = file === null ? undefined : this.folder?.files.get(file)?.flow;
      return flow && hashOf(flow.source) === hash ? flow : undefined;
    });
    for (const key of changed) {
      this.outOfStep ||= this.concernsFolder(key);
      for (const listener of this.listeners) listener(key);
    }
  }

  /** Comparing takes a look at every file. A flow of the API's matters to none, unless it is why one is refused. */
  private concernsFolder(key: FlowKey): boolean {
    const { claims, reports } = this.local;
    const isRefused = ({ problems }: FileReport): boolean => problems.some(isError);
    return this.shelf.heads.get(key)?.file !== null || claims.has(key) || reports.some(isRefused);
  }

  private takeClaims(next: Claims): void {
    const said = new Set(this.local.reports.flatMap(({ problems }) => problems.map(describeProblem)));
    for (const problem of next.reports.flatMap(({ problems }) => problems)) {
      const line = describeProblem(problem);
      if (!said.has(line))
        this.options.logger[problem.severity === "error" ? "error" : "warn"]({ code: problem.code }, line);
    }
    this.local = next;
  }

  private async scanInBackground(): Promise<number> {
    await this.quietly(() => this.scan(false));
    if (this.folder?.unsettled) return SETTLE_MS + HINT_DELAY_MS;
    const files = this.publisher.isWaiting ? 0 : (this.folder?.files.size ?? 0);
    return Math.max(SHORTEST_SCAN_PAUSE_MS, files * SCAN_PAUSE_PER_FILE_MS);
  }

  private async catchUpInBackground(): Promise<number> {
    await this.quietly(() => this.publisher.shareView().then(() => this.reconcile()));
    return CATCH_UP_MS;
  }

  private async quietly(work: () => Promise<void>): Promise<void> {
    await this.inTurn(work).catch((error) => {
      this.options.logger.warn(
        {},
        `Changes to flows are not being picked up, and will be tried again. ${describeError(error)}`,
      );
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }
}
