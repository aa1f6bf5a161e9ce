import * as fc from "fast-check";
import { HOUR } from "../../src/calendar/timeline.ts";
import { zoneNamed } from "../../src/calendar/zone.ts";

const CHANGES = [
  ["Europe/Berlin", "2027-03-28"],
  ["Europe/Berlin", "2027-10-31"],
  ["America/New_York", "2027-11-07"],
  // By half an hour.
  ["Australia/Lord_Howe", "2027-10-03"],
  ["Australia/Lord_Howe", "2027-04-04"],
  // Midnight is skipped or repeated.
  ["America/Santiago", "2027-09-05"],
  ["America/Santiago", "2027-04-04"],
  ["America/Havana", "2027-11-07"],
  // The last hour of the day is skipped.
  ["America/Nuuk", "2027-03-28"],
  // Back across midnight, by two hours, and a whole day skipped.
  ["America/St_Johns", "2010-11-07"],
  ["Antarctica/Troll", "2027-03-28"],
  ["Pacific/Apia", "2011-12-30"],
  ["Asia/Kathmandu", "2027-01-01"],
] as const;

/** A zone, and a time in the days before one of its awkward clock changes. */
export const nearClockChange = fc
  .tuple(fc.constantFrom(...CHANGES), fc.integer({ min: 0, max: 4 * 72 }))
  .map(([[name, date], quarters]) => ({ zone: zoneNamed(name), time: Date.parse(date) - (quarters * HOUR) / 4 }));
