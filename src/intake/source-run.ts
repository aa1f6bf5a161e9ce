import type { Config, Flow, Trigger } from "../flow/compiled.ts";
import { triggerGateId } from "../flow/gates.ts";
import { FlowScope } from "../flow/scope.ts";
import { sleep } from "../model/clock.ts";
import { describeError } from "../model/problem.ts";
import type { SourceContext } from "../plugin/trigger.ts";
import type { Fence } from "../store/batch.ts";
import { countBacklog, isGateHeld } from "../store/queries/room.ts";
import { knownIdentities } from "../store/queries/triggers.ts";
import { type BoundTrigger, bindTrigger } from "./bound-trigger.ts";
import { emit } from "./emit.ts";
import { Health, type PartStatus } from "./health.ts";
import type { IntakeParts } from "./parts.ts";
import { firstUnmet, identityKey, pollFilters } from "./prepare.ts";

const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 30_000;
const POSTPONED_MS = 10_000;
/** As in Kestra, whose scheduler ticks each second. Without a rest, polling would take a whole core. */
const INTERVAL_FOR_ZERO_MS = 1000;

export function backoff(failures: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
}

/** Polls and listens for one trigger until the signal aborts, whatever goes wrong on the way. */
export class SourceRun {
  private readonly health: Health;

  constructor(
    private readonly parts: IntakeParts,
    private readonly flow: Flow,
    private readonly trigger: Trigger,
    private readonly signal: AbortSignal,
    /** Of the trigger's job. A guest has none, and leaves the health to the node that does. */
    private readonly fence: Fence | undefined,
  ) {
    this.health = new Health({ flow: flow.key, triggerId: trigger.id }, parts.host.clock, (report) => {
      // The next report says the same, and a lost job is noticed elsewhere.
      if (fence) parts.store.commit(report, { fence }).catch(() => undefined);
    });
  }

  async run(): Promise<void> {
    const { poll, listen } = this.trigger.definition;
    await Promise.all([poll && this.keepPolling(), listen && this.keepListening()]);
  }

  private async keepPolling(): Promise<void> {
    const { clock } = this.parts.host;
    const { definition } = this.trigger;
    let failures = 0;
    let interval: number | undefined = LONGEST_BACKOFF_MS;
    while (!this.signal.aborted) {
      const status: PartStatus = {};
      const startedAt = clock.now();
      let isPutOff = false;
      try {
        const bound = await bindTrigger(this.parts, this.flow, this.trigger);
        interval = definition.pollInterval?.(bound.context.config);
        if (interval === 0) interval = INTERVAL_FOR_ZERO_MS;
        const healthy = (reported?: PartStatus): unknown => Object.assign(status, reported);
        status.warning = (await this.postponedBecause()) ?? (await this.awaitsStopAfter());
        isPutOff = status.warning !== undefined;
        if (interval !== undefined && !isPutOff) await definition.poll?.(this.context(bound, healthy));
        failures = 0;
      } catch (error) {
        if (this.signal.aborted) return;
        status.error = this.noteFailure(error, ++failures);
      }
      if (interval === undefined) return this.health.update("poll", status);
      // A poll that takes longer than its interval still leaves its source some rest.
      const untilNext = Math.max(startedAt + interval - clock.now(), interval / 10);
      // Waiting a whole interval could miss the hours in which it may poll, and miss them every day.
      const remaining = isPutOff ? POSTPONED_MS : untilNext;
      const rest = Math.min(interval, failures > 0 ? backoff(failures) : remaining);
      this.health.update("poll", { ...status, next: clock.now() + rest });
      await sleep(clock, rest, this.signal);
    }
  }

  private async keepListening(): Promise<void> {
    const { definition } = this.trigger;
    let failures = 0;
    const healthy = (status: PartStatus = {}): void => {
      failures = 0;
      this.health.update("listen", status);
    };
    while (!this.signal.aborted) {
      try {
        const bound = await bindTrigger(this.parts, this.flow, this.trigger);
        if (definition.listens?.(bound.context.config) === false) return this.health.withdraw("listen");
        await definition.listen?.(this.listenerContext(bound, healthy));
        failures++;
      } catch (error) {
        if (this.signal.aborted) return;
        this.health.update("listen", { error: this.noteFailure(error, ++failures) });
      }
      await sleep(this.parts.host.clock, backoff(failures), this.signal);
    }
  }

  private context(bound: BoundTrigger, healthy: (status?: PartStatus) => unknown): SourceContext<Config> {
    const { parts, signal, fence } = this;
    return {
      ...bound.context,
      signal,
      healthy,
      backlog: (atMost) => countBacklog(parts.store.read, this.flow.key, atMost),
      async seen(identities) {
        const known = await knownIdentities(
          parts.store.read,
          identities.map((name) => identityKey(bound, name)),
        );
        return new Set(identities.filter((name) => known.has(identityKey(bound, name))));
      },
      emit: async (events, position) => {
        signal.throwIfAborted();
        return emit(parts, bound, events, position, { fence });
      },
    };
  }

  // While polls are put off, the same trigger's listener may not take or acknowledge anything either.
  private listenerContext(bound: BoundTrigger, healthy: (status?: PartStatus) => void): SourceContext<Config> {
    const context = this.context(bound, healthy);
    if (pollFilters(this.trigger).length === 0) return context;
    return {
      ...context,
      emit: async (events, position) => {
        while (!this.signal.aborted && (await this.postponedBecause())) {
          await sleep(this.parts.host.clock, POSTPONED_MS, this.signal);
        }
        return context.emit(events, position);
      },
    };
  }

  private async postponedBecause(): Promise<string | undefined> {
    const unmet = await firstUnmet(pollFilters(this.trigger), new FlowScope(this.flow, this.parts.surroundings));
    return unmet && `Polling is put off until this holds: ${unmet.label}`;
  }

  /** Polling on would queue more executions behind the one that is meant to be the last. */
  private async awaitsStopAfter(): Promise<string | undefined> {
    const { parts, flow, trigger } = this;
    if (trigger.stopAfter.length === 0 || trigger.allowConcurrent) return undefined;
    const isRunning = await isGateHeld(parts.store.read, triggerGateId(flow, trigger));
    return isRunning ? "Polling is put off until its execution ends, since stopAfter may then pause it." : undefined;
  }

  private noteFailure(error: unknown, failures: number): string {
    const message = this.parts.surroundings.mask(describeError(error));
    const where = { flow: this.flow.key, trigger: this.trigger.id, error: message };
    if (failures === 1) this.parts.host.logger.warn(where, "A trigger is failing, and will be tried again");
    return message;
  }
}
