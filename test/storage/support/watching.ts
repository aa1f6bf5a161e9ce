import { expect, onTestFinished } from "vitest";
import { manualClock } from "../../support/clock.ts";
import { probe } from "../../support/probe.ts";
import { startService, type TestServiceOptions } from "../../support/service.ts";

type Keys = Record<string, unknown>;

const INTERVAL = 60_000;
const LONGEST_BACKOFF = 30_000;

export const task = (value: string, keys: Keys = {}) => ({ id: "probe", type: "test.Probe", value, ...keys });

export const NOTE_KEYS = task("{% for object in trigger.objects %}{{ object.key }} {% endfor %}");
export const NOTE_CHANGE = task("{{ trigger.object.changeType }} {{ trigger.object.key }}");
export const READ = task("{{ read(trigger.object.uri) }}");
/** Keeps its execution running until `release`. */
export const HOLD = task("held", { id: "hold", hold: true });

/** A service with one storage trigger, whose polls the test sets off one at a time. The first has ended. */
export async function watching(trigger: Keys, flow: Keys = {}, options: TestServiceOptions = {}) {
  const clock = manualClock(new Date().toISOString());
  const { plugin, calls } = probe();
  const service = await startService({ clock, plugins: [plugin], ...options });
  onTestFinished(() => service.stop());

  const health = () => service.trigger("watch");
  async function polled() {
    const isDone = async () => {
      const wait = ((await health()).next ?? 0) - clock.now();
      return wait === INTERVAL || (wait > 0 && wait <= LONGEST_BACKOFF);
    };
    await expect.poll(isDone, { interval: 5 }).toBe(true);
  }
  async function deploy(keys: Keys, flowKeys: Keys = flow) {
    await service.deploy({ triggers: [{ id: "watch", interval: "PT1M", ...keys }], tasks: [NOTE_KEYS], ...flowKeys });
    await polled();
  }
  await deploy(trigger);

  const held = () => calls.filter(({ value, aborted }) => value === "held" && !aborted);
  let released = 0;
  return {
    service,
    clock,
    health,
    async poll() {
      clock.advance(INTERVAL);
      await polled();
    },
    async revise(keys: Keys, flowKeys?: Keys) {
      clock.advance(5000);
      await deploy({ ...trigger, ...keys }, flowKeys);
    },
    async restart(meanwhile?: () => Promise<unknown>) {
      await service.stop();
      await meanwhile?.();
      clock.advance(INTERVAL);
      await service.start();
      await polled();
    },
    /** What the probes noted, once every execution has ended. */
    async runs() {
      await service.idle();
      return calls.filter(({ value }) => value !== "held").map(({ value = "" }) => value.trim());
    },
    async holding() {
      await expect.poll(() => held().length, { interval: 5 }).toBeGreaterThan(released);
    },
    async release() {
      await this.holding();
      held()[released++]?.release();
    },
    async outcomes() {
      return (await service.events()).map(({ outcome }) => outcome);
    },
    async marks() {
      return (await service.query("SELECT key, value FROM marks ORDER BY key")).filter(({ key }) => key !== "baseline");
    },
  };
}
