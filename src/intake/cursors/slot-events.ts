import { setImmediate as breathe } from "node:timers/promises";
import { DAY, type Direction } from "../../calendar/timeline.ts";
import { dueTime, type Timetable } from "../../calendar/timetable.ts";
import type { Flow, Trigger } from "../../flow/compiled.ts";
import type { Surroundings } from "../../flow/scope.ts";
import type { Data } from "../../model/value.ts";
import { eventScope, firstUnmet } from "../prepare.ts";

/** A search for a slot at which the conditions hold gives up after ten years, or more than a week of minutes. */
const FARTHEST = 3653 * DAY;
const MOST_TRIES = 12_000;
const TRIES_AT_ONCE = 200;

/** As much of a series as can be had without a service. */
export interface Timed {
  readonly flow: Flow;
  readonly trigger: Trigger;
  readonly timetable: Timetable;
}

/** A slot's event. `windowEnd` is given for a window that was laid out before the trigger was last edited. */
export async function slotData(
  surroundings: Surroundings,
  timed: Timed,
  slot: number,
  windowEnd: number | null = null,
): Promise<Data> {
  const { timetable, trigger } = timed;
  const data = plainData(timetable, slot, windowEnd);
  if (timetable.kind === "windows" || trigger.filters.length === 0) return data;
  if (!(await conditionsHold(surroundings, timed, slot))) return data;

  const neighbour = async (direction: Direction): Promise<string | undefined> => {
    const found = await searchSlots(surroundings, timed, slot, direction);
    return found?.holds ? timetable.zone.format(found.slot) : undefined;
  };
  return { ...data, next: await neighbour(1), previous: await neighbour(-1) };
}

/** What a window's events are found by, since a window that has succeeded has no row to name them. */
export function windowSubject({ flow, trigger }: Timed, slot: number): string {
  return `${flow.key}/${trigger.id}@${new Date(slot).toISOString()}`;
}

/** The first slot beyond `time` at which the conditions hold, or else the last that was tried. Undefined if none was. */
export async function searchSlots(
  surroundings: Surroundings,
  timed: Timed,
  time: number,
  direction: Direction,
): Promise<{ slot: number; holds: boolean } | undefined> {
  const { slots } = timed.timetable;
  const beyond = direction === 1 ? slots.after : slots.before;
  let slot = beyond(time);
  if (slot === undefined) return undefined;
  for (let tries = 1; !(await conditionsHold(surroundings, timed, slot)); tries++) {
    const following = beyond(slot);
    const isTooFar = tries >= MOST_TRIES || Math.abs(slot - time) > FARTHEST;
    if (following === undefined || isTooFar) return { slot, holds: false };
    if (tries % TRIES_AT_ONCE === 0) await breathe();
    slot = following;
  }
  return { slot, holds: true };
}

/** A condition that cannot be evaluated counts as holding: its slot will be stored as INVALID, with the reason. */
export async function conditionsHold(surroundings: Surroundings, timed: Timed, slot: number): Promise<boolean> {
  return timed.trigger.filters.length === 0 || tryConditions(surroundings, timed, slot).catch(() => true);
}

/** Throws if a condition cannot be evaluated. */
export async function tryConditions(surroundings: Surroundings, timed: Timed, slot: number): Promise<boolean> {
  const { flow, trigger, timetable } = timed;
  const scope = eventScope({ surroundings }, flow, trigger, plainData(timetable, slot, null));
  return (await firstUnmet(trigger.filters, scope)) === undefined;
}

function plainData(timetable: Timetable, slot: number, windowEnd: number | null): Data {
  const { zone, slots } = timetable;
  const text = (time: number | undefined): string | undefined => (time === undefined ? undefined : zone.format(time));
  if (timetable.kind === "schedule") {
    return { date: text(slot), next: text(slots.after(slot)), previous: text(slots.before(slot)), timezone: zone.name };
  }
  return {
    windowStart: text(slot),
    windowEnd: text(windowEnd ?? timetable.slots.endOf(slot)),
    date: text(windowEnd === null ? dueTime(timetable, slot) : windowEnd + timetable.delay),
    timezone: zone.name,
  };
}
