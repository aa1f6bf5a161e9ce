import type { Ending } from "../flow/new-execution.ts";
import { parseJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import { isFinal } from "../model/states.ts";
import type { Data } from "../model/value.ts";
import type { FinishedExecution } from "../plugin/push.ts";
import type { ExecutionRow } from "../store/schema.ts";
import type { Store } from "../store/store.ts";

const LOOK_EVERY_MS = 100;

type Waiter = PromiseWithResolvers<FinishedExecution>;

/** Tells callers when an execution ends: at once if that happens on this node, and otherwise by looking in the store. */
export class Completions {
  private readonly waiters = new Map<string, Waiter>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: Store) {}

  finished(id: string): Promise<FinishedExecution> {
    const waiter = this.waiters.getOrInsertComputed(id, () => Promise.withResolvers());
    this.timer ??= setTimeout(() => this.look(), LOOK_EVERY_MS);
    return waiter.promise;
  }

  announce(id: string, { state, outputs }: Ending): void {
    if (this.waiters.size === 0) return;
    this.waiters.get(id)?.resolve({ id, state, outputs });
    this.waiters.delete(id);
  }

  stop(): void {
    clearTimeout(this.timer);
    for (const [id, { reject }] of this.waiters) {
      const problem = `The service is stopping. Execution ${id} is stored and will go on.`;
      reject(new TriplineError("execution.unfinished", { kind: "unavailable", problem, fix: "Ask for it by its id." }));
    }
    this.waiters.clear();
  }

  private async look(): Promise<void> {
    const ids = [...this.waiters.keys()].map((id) => ({ id }));
    const rows = await this.store.read
      .queryEach<Pick<ExecutionRow, "id" | "state" | "outputs">>(
        "SELECT id, state, outputs FROM executions WHERE id = :id",
        ids,
      )
      // While the store is down the callers go on waiting.
      .catch(() => undefined);
    for (const { id, state, outputs } of rows ?? []) {
      if (isFinal(state)) this.announce(id, { state, outputs: outputs ? (parseJson(outputs) as Data) : undefined });
    }
    if (rows) this.rejectPruned(ids, new Set(rows.map(({ id }) => id)));
    this.timer = this.waiters.size > 0 ? setTimeout(() => this.look(), LOOK_EVERY_MS) : undefined;
  }

  private rejectPruned(asked: { id: string }[], found: Set<string>): void {
    for (const { id } of asked) {
      if (found.has(id)) continue;
      const problem = `Execution ${id} is no longer kept.`;
      this.waiters.get(id)?.reject(new TriplineError("execution.not-found", { kind: "not-found", problem }));
      this.waiters.delete(id);
    }
  }
}
