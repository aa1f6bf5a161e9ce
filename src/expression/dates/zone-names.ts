import { type DateTime, FixedOffsetZone, IANAZone, type Zone } from "luxon";
import { Fault } from "../errors.ts";
import { partOf, zoneOf } from "./moment.ts";

/** Intl abbreviates a zone only in the locales where it is well known, and gives the others as `GMT+9`. */
const LOCALES_WITH_ABBREVIATIONS = ["en-US", "en-GB", "en-IN", "en-AU", "en-CA", "en-SG", "en-HK", "en-ZA", "ja"];

/** Those with one meaning, or with one that mail and HTTP have settled, in hours ahead of UTC. */
const ABBREVIATIONS: [hours: number, names: string[]][] = [
  [-10, ["HST"]],
  [-9, ["AKST"]],
  [-8, ["PST", "AKDT"]],
  [-7, ["MST", "PDT"]],
  [-6, ["CST", "MDT"]],
  [-5, ["EST", "CDT"]],
  [-4, ["EDT"]],
  [0, ["UTC", "GMT", "WET"]],
  [1, ["CET", "WEST"]],
  [2, ["EET", "CEST"]],
  [3, ["EEST"]],
  [8, ["HKT", "SGT", "AWST"]],
  [9, ["JST", "KST"]],
  [10, ["AEST"]],
  [11, ["AEDT"]],
  [12, ["NZST"]],
  [13, ["NZDT"]],
];

/** Such as `Europe/Paris`, `UTC` or `+02:00`. */
export function zoneId(dateTime: DateTime): string {
  return isBareOffset(dateTime.zone) ? dateTime.toFormat("ZZ") : dateTime.zone.name;
}

export function isBareOffset(zone: Zone): boolean {
  return zone.isUniversal && zone.name !== "UTC";
}

export function zoneName(dateTime: DateTime, width: "short" | "long" | "shortGeneric" | "longGeneric"): string {
  if (isBareOffset(dateTime.zone)) return zoneId(dateTime);
  // Luxon names its own UTC without asking Intl, and Intl has no generic name for it.
  const named = dateTime.setZone(IANAZone.create(dateTime.zone.name));
  const timeZoneName = dateTime.zone.isUniversal ? (width.replace("Generic", "") as typeof width) : width;
  const nameIn = (locale: string): string => partOf(named.setLocale(locale), "timeZoneName", { timeZoneName });

  const own = nameIn(dateTime.locale as string);
  if (width.startsWith("long") || isAbbreviation(own)) return own;
  for (const locale of LOCALES_WITH_ABBREVIATIONS) {
    const name = nameIn(locale);
    if (isAbbreviation(name)) return name;
  }
  return own;
}

/** Intl would take BST for Bangladesh's time, so abbreviations are not left to it. */
export function readZoneName(text: string): Zone {
  const name = text.toUpperCase();
  if (!isAbbreviation(name)) return zoneOf(text);
  const [hours] = ABBREVIATIONS.find(([, names]) => names.includes(name)) ?? [];
  if (hours !== undefined) return FixedOffsetZone.instance(hours * 60);
  const fix = `Put it in the pattern as the text '${text}', and give the zone's full name as timeZone.`;
  throw new Fault(`"${text}" does not name one time zone.`, fix);
}

function isAbbreviation(name: string): boolean {
  return /^[A-Z]{2,4}$/.test(name);
}
