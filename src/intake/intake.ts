import type { Readable } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import type { Flow } from "../flow/compiled.ts";
import type { Ending, ExecutionFacts } from "../flow/new-execution.ts";
import type { FlowKey } from "../model/execution.ts";
import type { MaybePromise } from "../model/value.ts";
import type { PushReply } from "../plugin/push.ts";
import type { Change } from "../store/rules/index.ts";
import { CURSOR_JOB } from "../store/slots/cursor.ts";
import { isUnavailable } from "../store/store.ts";
import { aftermath } from "./aftermath.ts";
import { Completions } from "./completions.ts";
import { Cursors } from "./cursors/cursors.ts";
import { followUpBefore, hasFollowUp, runFollowUpJob } from "./follow-up.ts";
import { releaseHeldEvents } from "./held-events.ts";
import type { IntakeParts } from "./parts.ts";
import { type Push, receivePush } from "./push.ts";
import { runSourceJob } from "./source-job.ts";
import { openFile } from "./stored-event.ts";
import { followFlow } from "./trigger-jobs.ts";

const STORE_RETRY_MS = 1000;

/** From event to outcome. It keeps the triggers of the current flows at work, and is the way in for pushed events. */
export class Intake {
  readonly completions: Completions;
  private readonly cursors: Cursors;
  private readonly followed = new Map<FlowKey, Flow>();
  private stopped = false;

  constructor(readonly parts: IntakeParts) {
    this.completions = new Completions(parts.store);
    this.cursors = new Cursors(parts);
    parts.jobs.handle(CURSOR_JOB, (job) => this.cursors.run(job));
    parts.jobs.handle("source", (job) => runSourceJob(parts, job));
    parts.jobs.handle("release", (job) => releaseHeldEvents(parts, job));
    parts.jobs.handle("follow-up", (job) => runFollowUpJob(parts, job));
  }

  async startTriggers(): Promise<void> {
    const { flows } = this.parts;
    flows.onChange((key) => void this.follow(key));
    await Promise.all([...flows.all()].map(({ key }) => this.follow(key)));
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
    return (signal) => followUpBefore(this.parts, execution.eventId ?? "", signal);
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
        const before = this.followed.get(key);
        await store.commitAll([...followFlow(key, before, flow), ...this.cursors.follow(key, before, flow)]);
        if (flow) this.followed.set(key, flow);
        else this.followed.delete(key);
        return;
      } catch (error) {
        if (!isUnavailable(error))
          return host.logger.error({ flow: key, err: error }, "Could not start a flow's triggers");
        await pause(STORE_RETRY_MS);
      }
    }
  }
}
