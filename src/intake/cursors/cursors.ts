import type { Flow } from "../../flow/compiled.ts";
import { upstreamsOf } from "../../flow/dependencies.ts";
import type { RunningJob } from "../../jobs/running-job.ts";
import type { FlowKey } from "../../model/execution.ts";
import { gathered } from "../../model/gathered.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import { type CursorLoad, cursorLoads } from "../../store/queries/slots.ts";
import type { Change } from "../../store/rules/index.ts";
import type { TriggerRef } from "../../store/rules/triggers.ts";
import type { Cursor } from "../../store/slots/cursor.ts";
import { admitPrepared } from "../emit.ts";
import type { IntakeParts } from "../parts.ts";
import { bindSeries, initialCursor, isTimeTrigger, type Series, seriesId, wakeCursor } from "./series.ts";
import { Step } from "./step.ts";

const AFTER_ERROR_MS = 5000;
const STALE_FLOW_MS = 250;

/**
 * Each time trigger has one cursor job. It sleeps until a slot is due or something calls it, takes one step, and stores
 * the slots' events together with its new position. So no slot fires twice and none is lost, whenever the process dies.
 */
export class Cursors {
  private readonly startedAt: number;
  /** For each flow, the cursors that depend on it, with their own flows. */
  private readonly dependents = new Map<FlowKey, Map<string, FlowKey>>();
  /** Cursors that fall due together share one read. */
  private readonly overviewOf: (cursor: TriggerRef & { series: string }) => Promise<CursorLoad>;

  constructor(private readonly parts: IntakeParts) {
    this.startedAt = parts.host.clock.now();
    this.overviewOf = gathered((cursors) => cursorLoads(parts.store.read, cursors));
  }

  /** Calls the cursors that a change of this flow concerns. */
  follow(key: FlowKey, before: Flow | undefined, now: Flow | undefined): Change[] {
    const own = new Set<string>();
    for (const flow of [before, now]) {
      for (const trigger of flow?.triggers.filter(isTimeTrigger) ?? []) {
        const id = seriesId(key, trigger);
        own.add(id);
        for (const upstream of upstreamsOf(flow as Flow, trigger)) {
          const dependents = this.dependents.getOrInsert(upstream.flow, new Map());
          if (flow === now) dependents.set(id, key);
          else dependents.delete(id);
        }
      }
    }
    const dependents = [...(this.dependents.get(key) ?? [])];
    return [...[...own].map((id) => wakeCursor(key, id)), ...dependents.map(([id, flow]) => wakeCursor(flow, id))];
  }

  async run(job: RunningJob): Promise<unknown> {
    const { parts } = this;
    const stored: Cursor | undefined = job.claimed.payload === null ? undefined : JSON.parse(job.claimed.payload);
    const flow = parts.flows.current(job.flow);
    // Another node has loaded a newer revision, and this one is about to.
    if (flow && flow.revision < (stored?.revisions?.[0] ?? 0)) return job.sleep(parts.host.clock.now() + STALE_FLOW_MS);

    const trigger = flow?.triggers.find((each) => seriesId(job.flow, each) === job.id);
    if (!flow || !trigger) return this.halt(job, stored, "removed");
    if (flow.disabled || trigger.disabled) return this.halt(job, stored, "disabled");

    const ref = { flow: flow.key, triggerId: trigger.id };
    try {
      const series = await bindSeries(parts, flow, trigger);
      const cursor = stored ?? initialCursor(series, parts.host.clock.now());
      const overview = await this.overviewOf({ ...ref, series: job.id });
      if (overview.pausedBecause !== null) return await this.halt(job, cursor, "paused");
      return await this.step(job, series, cursor, overview);
    } catch (thrown) {
      if (!(thrown instanceof TriplineError)) throw thrown;
      const error = parts.surroundings.mask(describeError(thrown));
      const alongside: Change[] = [{ kind: "reportTrigger", ...ref, error, next: null }];
      return job.sleep(parts.host.clock.now() + AFTER_ERROR_MS, { alongside });
    }
  }

  private async step(job: RunningJob, series: Series, cursor: Cursor, overview: CursorLoad): Promise<unknown> {
    const { parts } = this;
    const step = new Step(parts, series, cursor, overview);
    await step.plan(this.startedAt);
    if (step.events.length > 0) parts.checkRoom();

    const { flow, id } = job;
    const alongside: Change[] = [
      step.change,
      { kind: "reportTrigger", flow, triggerId: series.trigger.id, error: null, ...step.health },
      { kind: "sleepJob", flow, id, calls: job.claimed.calls, dueAt: step.wakeAt, payload: JSON.stringify(cursor) },
    ];
    return admitPrepared(parts, series, step.events, undefined, { fence: job.fence, alongside });
  }

  /** The job stays, since it holds the trigger's position. */
  private halt(
    job: RunningJob,
    cursor: Cursor | undefined,
    cause: NonNullable<Cursor["halt"]>["cause"],
  ): Promise<unknown> {
    if (!cursor) return job.end();
    const halt = cursor.halt?.cause === cause ? cursor.halt : { cause, since: this.parts.host.clock.now() };
    return job.sleep(null, { payload: JSON.stringify({ ...cursor, halt }) });
  }
}
