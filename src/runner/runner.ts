import type { Flow } from "../flow/compiled.ts";
import type { Ending } from "../flow/new-execution.ts";
import { UnloadableRevision } from "../flow/unloadable.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { succeeded } from "../model/states.ts";
import { STOP_KEY } from "../store/journal-keys.ts";
import type { ExecutionStart } from "../store/rules/claim.ts";
import type { JournalRow } from "../store/schema.ts";
import { Autosave, type Reminder } from "./autosave.ts";
import { runCourse } from "./course.ts";
import { Execution } from "./execution.ts";
import type { RunnerParts } from "./parts.ts";
import { reportToParent, stopChildren } from "./subflow.ts";

/** From execution to result: the handler of execution jobs. */
export class Runner {
  private readonly autosave = new Autosave();

  constructor(private readonly parts: RunnerParts) {}

  async run(job: RunningJob): Promise<void> {
    const start = job.claimed.execution;
    if (!start) throw new Error(`The job ${job.id} has no execution.`);
    const loading = this.parts.flows.revision(job.flow, start.revision);
    if (loading instanceof Promise) job.onCall = (rows: JournalRow[]) => start.entries.push(...rows);
    const flow = loading instanceof Promise ? await loading.catch((error) => flowToEndOn(start, error)) : loading;

    const reminder: Reminder = { journal: undefined, isDue: false };
    let execution!: Execution;
    try {
      const outcome = await new Promise<Ending | { dueAt: number | null }>((resolve, reject) => {
        const idle = (dueAt: number | null): void => {
          // A call that comes from now on must wake the job again.
          job.onCall = undefined;
          resolve({ dueAt });
        };
        execution = new Execution(this.parts, job, flow, start, { unsaved: () => this.autosave.soon(reminder), idle });
        reminder.journal = execution.journal;
        job.onCall = (rows) => execution.receive(rows);
        job.onInterrupt = () => execution.interrupted();
        runCourse(execution).then(resolve, reject);
      });
      reminder.journal = undefined;
      await ("dueAt" in outcome ? execution.journal.park(outcome.dueAt) : this.finish(execution, outcome));
    } finally {
      execution?.waits.close();
      // The job can linger in the collector's old space, and must not keep the execution there.
      reminder.journal = undefined;
      job.onCall = undefined;
      job.onInterrupt = undefined;
      job.claimed.execution = undefined;
    }
  }

  private async finish(execution: Execution, ending: Ending): Promise<void> {
    const { triggers } = this.parts;
    const { journal, lastChanges } = execution;
    const consequences = triggers.ending(execution, ending);
    lastChanges.push(...(consequences instanceof Promise ? await consequences : consequences));
    if (!succeeded(ending.state)) lastChanges.push(...stopChildren(execution));
    const report = ending.state === "RETRIED" ? undefined : reportToParent(execution, ending);
    if (report) lastChanges.push(report);

    await journal.finish(ending, execution.now(), lastChanges);
    triggers.ended(execution, ending);
  }
}

/** An execution whose revision does not load waits for it, by throwing `error`. One that was told to stop must still end. */
function flowToEndOn({ entries }: ExecutionStart, error: unknown): Flow {
  if (error instanceof UnloadableRevision && entries.some(({ key }) => key === STOP_KEY)) return error.remains;
  throw error;
}
