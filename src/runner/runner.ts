import type { Ending } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { succeeded } from "../model/states.ts";
import type { JournalRow } from "../store/schema.ts";
import { runCourse } from "./course.ts";
import { Execution } from "./execution.ts";
import type { RunnerParts } from "./parts.ts";
import { reportToParent, stopChildren } from "./subflow.ts";

/** Progress is stored at the second tick after it was made, so an execution that ends sooner is written only once. */
const TICK_MS = 100;

/** From execution to result: the handler of execution jobs. */
export class Runner {
  private newlyUnsaved = new Set<Execution>();
  private longUnsaved = new Set<Execution>();
  private ticker: NodeJS.Timeout | undefined;

  constructor(private readonly parts: RunnerParts) {}

  async run(job: RunningJob): Promise<void> {
    const start = job.claimed.execution;
    if (!start) throw new Error(`The job ${job.id} has no execution.`);
    const loading = this.parts.flows.revision(job.flow, start.revision);
    if (loading instanceof Promise) job.onCall = (rows: JournalRow[]) => start.entries.push(...rows);
    const flow = loading instanceof Promise ? await loading : loading;

    let execution!: Execution;
    try {
      const outcome = await new Promise<Ending | { dueAt: number | null }>((resolve, reject) => {
        const idle = (dueAt: number | null): void => {
          // A call that comes from now on must wake the job again.
          job.onCall = undefined;
          resolve({ dueAt });
        };
        execution = new Execution(this.parts, job, flow, start, { unsaved: this.noteUnsaved, idle });
        job.onCall = (rows) => execution.receive(rows);
        job.onInterrupt = () => execution.interrupted();
        runCourse(execution).then(resolve, reject);
      });
      await ("dueAt" in outcome ? this.park(execution, outcome.dueAt) : this.finish(execution, outcome));
    } finally {
      execution?.waits.close();
      this.forget(execution);
    }
  }

  private park(execution: Execution, dueAt: number | null): Promise<unknown> {
    this.forget(execution);
    return execution.journal.park(dueAt);
  }

  private async finish(execution: Execution, ending: Ending): Promise<void> {
    const { triggers } = this.parts;
    const { journal, lastChanges } = execution;
    const consequences = triggers.ending(execution, ending);
    lastChanges.push(...(consequences instanceof Promise ? await consequences : consequences));
    if (!succeeded(ending.state)) lastChanges.push(...stopChildren(execution));
    const report = ending.state === "RETRIED" ? undefined : reportToParent(execution, ending);
    if (report) lastChanges.push(report);

    this.forget(execution);
    await journal.finish(ending, execution.now(), lastChanges);
    triggers.ended(execution, ending);
  }

  private forget(execution: Execution): void {
    this.newlyUnsaved.delete(execution);
    this.longUnsaved.delete(execution);
  }

  private readonly noteUnsaved = (execution: Execution): void => {
    this.newlyUnsaved.add(execution);
    this.ticker ??= setTimeout(() => this.tick(), TICK_MS).unref();
  };

  private tick(): void {
    // A save that fails also fails the execution's next, which is where it is dealt with.
    for (const { journal } of this.longUnsaved) journal.save().catch(() => undefined);
    this.longUnsaved = this.newlyUnsaved;
    this.newlyUnsaved = new Set();
    this.ticker = this.longUnsaved.size > 0 ? setTimeout(() => this.tick(), TICK_MS).unref() : undefined;
  }
}
