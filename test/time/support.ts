import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { z } from "zod";
import type { WindowView } from "../../src/operations/time/window-view.ts";
import { defineTask } from "../../src/plugin/task.ts";
import { TaskError } from "../../src/plugin/task-error.ts";
import { manualClock } from "../support/clock.ts";
import { serveHttp } from "../support/http.ts";
import { startService } from "../support/service.ts";
import type { TestStore } from "../support/stores.ts";

/** A service on a manual clock whose flows record their slots. A test can fail a slot, or hold it while it runs. */
export async function timeService(store: TestStore, start: string) {
  const clock = manualClock(start);
  const runs: { flow: string; slot: string }[] = [];
  const failing = new Set<string>();
  const held = new Map<string, () => void>();
  const controls = { holds: (_name: string) => false };

  const record = defineTask({
    type: "test.Record",
    summary: "Records its slot.",
    config: z.strictObject({ flow: z.string(), slot: z.string() }),
    examples: [],
    async run({ config, onAbort }) {
      runs.push(config);
      const name = `${config.flow} ${config.slot}`;
      if (controls.holds(name)) {
        await new Promise<void>((resolve, reject) => {
          held.set(name, resolve);
          onAbort(reject);
        }).finally(() => held.delete(name));
      }
      if (failing.has(name)) throw new TaskError("test.failed", { problem: "It fails on purpose." });
      return {};
    },
  });
  const service = await startService({ store, clock, plugins: [record] });

  /** Calls a route below the trigger of a flow, and lets the service act on it. */
  async function ask(request: string, json?: unknown, flow = "flow") {
    await using api = await serveHttp(service);
    const answer = await api.ask(request.replace(" ./", ` /triggers/test/${flow}/time/`), { json });
    await settled();
    return answer;
  }

  /** All that can be done is done, though held slots still run. */
  async function settled() {
    const { jobs, store } = service.service;
    const isQuiet = () => store.idle && [...jobs.runningJobs()].length === held.size;
    const staysQuiet = async () => isQuiet() && (await setTimeout(10, true)) && isQuiet();
    await expect.poll(staysQuiet, { interval: 5 }).toBe(true);
  }

  return Object.assign(service, {
    ask,
    settled,
    /** Oldest first. */
    async windows(flow = "flow", query = "") {
      return (await ask(`GET ./windows?order=OLDEST_FIRST&${query}`, undefined, flow)).body.results as WindowView[];
    },
    async release() {
      for (const release of [...held.values()]) release();
      await setTimeout(1);
      await settled();
    },
    clock,
    runs,
    /** Names such as "flow 2030-01-01T09:00:00Z". */
    failing,
    held,
    controls,
    slots: (flow = "flow") => runs.filter((run) => run.flow === flow).map(({ slot }) => slot),
    /** Only the hours and minutes. */
    times: (flow = "flow") => runs.filter((run) => run.flow === flow).map(({ slot }) => slot.slice(11, 16)),
    async load(...flows: Record<string, unknown>[]) {
      await service.deploy(...flows);
      await settled();
    },
    async goTo(time: string | number) {
      clock.set(time);
      await settled();
    },
    async pass(duration: string, times = 1) {
      for (let step = 0; step < times; step++) {
        clock.advance(duration);
        await settled();
      }
    },
    async downFor(duration: string | number) {
      await service.stop();
      clock.advance(duration);
      await service.start();
      await settled();
    },
  });
}

function timedFlow(type: string, slot: string) {
  return (trigger: Record<string, unknown>, flow: Record<string, unknown> = {}) => ({
    triggers: [{ id: "time", type, ...trigger }],
    tasks: [{ id: "record", type: "test.Record", flow: "{{ flow.id }}", slot }],
    ...flow,
  });
}

export const scheduled = timedFlow("core.trigger.Schedule", "{{ trigger.date }}");
export const onDates = timedFlow("core.trigger.ScheduleOnDates", "{{ trigger.date }}");
export const windowed = timedFlow("core.trigger.TumblingWindow", "{{ trigger.windowStart }}");
