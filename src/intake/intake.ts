import type { Readable } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import type { Flow } from "../flow/compiled.ts";
import type { Ending, ExecutionFacts } from "../flow/new-execution.ts";
import type { FlowKey } from "../model/execution.ts";
import { isUnavailable } from "../model/problem.ts";
import type { State } from "../model/states.ts";
import type { MaybePromise } from "../model/value.ts";
import type { PushReply } from "../plugin/push.ts";
import { BATCH_JOB } from "../store/batches/tables.ts";
import { PERMIT_JOB } from "../store/permits.ts";
import type { Change } from "../store/rules/index.ts";
import { REGATE_JOB } from "../store/rules/limits.ts";
import { wakeNotices } from "../store/rules/notices.ts";
import { CURSOR_JOB } from "../store/slots/cursor.ts";
import { aftermath } from "./aftermath.ts";
import { runBatchJob } from "./batches/batch-job.ts";
import { Completions } from "./completions.ts";
import { Cursors } from "./cursors/cursors.ts";
import { runExpectJob } from "./expect-job.ts";
import { followUpBefore, hasFollowUp, runFollowUpJob } from "./follow-up.ts";
import { GuestListeners } from "./guest-listeners.ts";
import { releaseHeldEvents } from "./held-events.ts";
import { executionNotice } from "./notices/execution-notice.ts";
import { runNoticesJob } from "./notices/notices-job.ts";
import { runStuckJob } from "./notices/stuck-job.ts";
import type { IntakeParts } from "./parts.ts";
import { type Push, receivePush } from "./push.ts";
import { runRegateJob } from "./regating.ts";
import { runSourceJob } from "./source-job.ts";
import { openFile } from "./stored-event.ts";
import { followFlow } from "./trigger-jobs.ts";

const STORE_RETRY_MS = 1000;

/** From event to outcome. It keeps the triggers of the current flows at work, and is the way in for pushed events. */
export class Intake {
  readonly completions: Completions;
  readonly guests: GuestListeners;
  private readonly cursors: Cursors;
  private readonly followed = new Map<FlowKey, Flow>();
  private stopped = false;

  constructor(readonly parts: IntakeParts) {
    this.completions = new Completions(parts.store);
    this.guests = new GuestListeners(parts);
    this.cursors = new Cursors(parts);
    parts.jobs.handle(CURSOR_JOB, (job) => this.cursors.run(job));
    parts.jobs.handle("source", (job) => runSourceJob(parts, job));
    parts.jobs.handle("release", (job) => releaseHeldEvents(parts, job));
    parts.jobs.handle("follow-up", (job) => runFollowUpJob(parts, job));
    parts.jobs.handle(BATCH_JOB, (job) => runBatchJob(parts, job));
    parts.jobs.handle(PERMIT_JOB, (job) => job.end());
    parts.jobs.handle(REGATE_JOB, (job) => runRegateJob(parts, job));
    parts.jobs.handle("expect", (job) => runExpectJob(parts, job));
    parts.jobs.handle("stuck", (job) => runStuckJob(parts, job));
    parts.jobs.handle(wakeNotices.jobKind, (job) => runNoticesJob(parts, job));
  }

  async startTriggers(): Promise<void> {
    const { flows } = this.parts;
    flows.onChange((key) => void this.follow(key));
    await Promise.all([this.parts.store.commit(wakeNotices), ...flows.all().map(({ key }) => this.follow(key))]);
  }

  stop(): void {
    this.stopped = true;
    this.completions.stop();
  }

  push(push: Push): Promise<PushReply> {
    return receivePush(this.parts, this.completions, push);
  }

  openFile(uri: string, signal: AbortSignal): Promise<{ body: Readable; size: number }> {
    return openFile(this.parts, uri, signal);
  }

  /** What the execution's trigger has to do before the first task, if anything. */
  beforeTasks(execution: ExecutionFacts): ((signal: AbortSignal) => Promise<void>) | undefined {
    if (!hasFollowUp(execution)) return undefined;
    return (signal) => followUpBefore(this.parts, execution, signal);
  }

  entering(execution: ExecutionFacts, state: State): Change | undefined {
    return executionNotice(this.parts.listeners, execution, state);
  }

  ending(execution: ExecutionFacts, ending: Ending): MaybePromise<Change[]> {
    return aftermath(this.parts, execution, ending);
  }

  ended(execution: ExecutionFacts, ending: Ending): void {
    this.completions.announce(execution.id, ending);
  }

  private async follow(key: FlowKey): Promise<void> {
    const { flows, store, host } = this.parts;
    while (!this.stopped) {
      const flow = flows.current(key);
      try {
        await this.parts.listeners.follow(this.parts, key, flow);
        this.guests.follow(key, flow);
        const before = this.followed.get(key);
        await store.commitAll([...followFlow(key, before, flow), ...this.cursors.follow(key, before, flow)]);
        if (flow) this.followed.set(key, flow);
        else this.followed.delete(key);
        return;
      } catch (error) {
        if (!isUnavailable(error)) {
          host.logger.error({ flow: key, err: error }, "Could not start a flow's triggers");
          return;
        }
        await pause(STORE_RETRY_MS);
      }
    }
  }
}
