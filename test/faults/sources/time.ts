import type { Ledger } from "./ledger.ts";
import type { Source } from "./source.ts";

/** Both sources have a slot in every second, and name it by that second. */
export function schedule(): Source {
  const second = "{{ trigger.date | timestamp }}";
  const trigger = { type: "core.trigger.Schedule", cron: "* * * * * *", withSeconds: true };
  return { name: "schedule", flow: { trigger, event: second, text: `schedule ${second}` } };
}

export function windows(): Source {
  const second = "{{ trigger.windowEnd | timestamp }}";
  const startTime = new Date(Math.ceil(Date.now() / 1000) * 1000).toISOString();
  const trigger = { type: "core.trigger.TumblingWindow", size: "PT1S", startTime, maxConcurrency: 4 };
  return { name: "windows", flow: { trigger, event: second, text: `windows ${second}` } };
}

export const slotText = ({ name }: Source, second: number): string => `${name} ${second}`;

/** In epoch seconds, with both ends included. */
interface Seconds {
  from: number;
  to: number;
}

/** The slots that were `due` must have run. The rest of those that were `possible` lie in the start and the stop. */
export function noteSlots(ledger: Ledger, source: Source, due: Seconds, possible: Seconds): void {
  for (let second = possible.from; second <= possible.to; second++) {
    const slot = { text: slotText(source, second), isLeftOut: false };
    ledger.noteSent(source.name, String(second), slot, "FILTERED", second >= due.from && second <= due.to);
  }
}
