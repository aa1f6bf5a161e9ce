import type { Flow, Trigger } from "../flow/compiled.ts";
import type { FlowKey } from "../model/execution.ts";
import { findTrigger } from "../store/queries/triggers.ts";
import type { IntakeParts } from "./parts.ts";
import { SourceRun } from "./source-run.ts";

const LOOK_EVERY_MS = 1000;

interface Guest {
  flow: Flow;
  stopping: AbortController;
  ended: Promise<void>;
}

/**
 * A source that shares itself out among readers is read by every node of a cluster: by the one that holds the
 * trigger's job and reports its health, and by each of the others as a guest.
 */
export class GuestListeners {
  private readonly flows = new Map<FlowKey, Flow>();
  private readonly guests = new Map<Trigger, Guest>();
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(private readonly parts: IntakeParts) {}

  follow(key: FlowKey, flow: Flow | undefined): void {
    if (!this.parts.store.shared) return;
    if (flow && !flow.disabled && flow.triggers.some(isShared)) this.flows.set(key, flow);
    else this.flows.delete(key);
    if (this.flows.size > 0) this.lookLater();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.dismiss([...this.guests]);
  }

  // Real time, since it is about this process.
  private lookLater(): void {
    if (this.stopped) return;
    this.timer ??= setTimeout(async () => {
      // While the store is down, things stay as they are.
      await this.look().catch(() => undefined);
      this.timer = undefined;
      if (this.flows.size + this.guests.size > 0) this.lookLater();
    }, LOOK_EVERY_MS).unref();
  }

  private async look(): Promise<void> {
    const wanted = await this.wanted();
    await this.dismiss([...this.guests].filter(([trigger, { flow }]) => wanted.get(trigger) !== flow));
    for (const [trigger, flow] of wanted) {
      if (this.stopped || this.guests.has(trigger)) continue;
      const stopping = new AbortController();
      const ended = new SourceRun(this.parts, flow, trigger, stopping.signal, undefined).run();
      this.guests.set(trigger, { flow, stopping, ended });
    }
  }

  private async wanted(): Promise<Map<Trigger, Flow>> {
    const { jobs, store } = this.parts;
    const sources = [...jobs.runningJobs()].filter(({ claimed }) => claimed.kind === "source");
    const heldHere = new Set(sources.map(({ flow, claimed }) => `${flow} ${claimed.payload}`));
    const wanted = new Map<Trigger, Flow>();
    for (const flow of [...this.flows.values()]) {
      for (const trigger of flow.triggers.filter(isShared)) {
        if (heldHere.has(`${flow.key} ${trigger.id}`)) continue;
        const { pausedBecause } = await findTrigger(store.read, { flow: flow.key, triggerId: trigger.id });
        if (pausedBecause === null) wanted.set(trigger, flow);
      }
    }
    return wanted;
  }

  private async dismiss(guests: [Trigger, Guest][]): Promise<void> {
    for (const [, { stopping }] of guests) stopping.abort();
    await Promise.all(guests.map(([, { ended }]) => ended));
    for (const [trigger] of guests) this.guests.delete(trigger);
  }
}

function isShared({ definition, disabled }: Trigger): boolean {
  return definition.listensOnEveryNode === true && !disabled;
}
