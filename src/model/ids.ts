import { randomInt } from "node:crypto";

// An id is its time, a counter and this process's random tag, each in base 36 and of fixed width. Ids so sort by
// time: indexes grow at their end, and a range of times is a range of ids.
const TIME_WIDTH = 9;
const COUNTER_WIDTH = 4;
const TAG_WIDTH = 8;

const digits = (number: number, width: number): string => number.toString(36).padStart(width, "0");
const randomTag = (): string => digits(randomInt(36 ** TAG_WIDTH), TAG_WIDTH);

let tag = randomTag();
let counter = 0;
let lastTime = -1;
let timePrefix = "";

export function newId(now: number): string {
  if (now !== lastTime) {
    // A clock that stepped back would repeat ids. A new tag keeps them apart.
    if (now < lastTime) tag = randomTag();
    lastTime = now;
    timePrefix = firstIdAt(now);
    counter = 0;
  }
  return timePrefix + digits(counter++, COUNTER_WIDTH) + tag;
}

/** Sorts before every id made at `time` or later, and after every earlier one. */
export function firstIdAt(time: number): string {
  return digits(Math.max(0, Math.floor(time)), TIME_WIDTH);
}

export function timeOfId(id: string): number {
  return Number.parseInt(id.slice(0, TIME_WIDTH), 36);
}
