export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const numbers = new Intl.NumberFormat("en");
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const timeFormat = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });

const TIME_FORMATS = {
  full: timeFormat({ dateStyle: "medium", timeStyle: "long" }),
  day: timeFormat({ month: "short", day: "numeric" }),
  minute: timeFormat({ hour: "2-digit", minute: "2-digit" }),
  dayAndMinute: timeFormat({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" }),
  millisecond: timeFormat({ hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 }),
};

/** In the browser's zone. */
export function formatTime(time: string | number, format: keyof typeof TIME_FORMATS): string {
  return TIME_FORMATS[format].format(new Date(time));
}

/** A time trigger's times come in its own zone, and stay in it. */
export function wallClock(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 19).replace(/:00$/, "")}`;
}

export function formatCount(count: number): string {
  return numbers.format(count);
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(milliseconds: number): string {
  const whole = (unit: number, within = Infinity): number => Math.floor((milliseconds % within) / unit);
  if (milliseconds < SECOND) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < MINUTE) return `${Number((milliseconds / SECOND).toPrecision(3))}s`;
  if (milliseconds < HOUR) return `${whole(MINUTE)}m ${whole(SECOND, MINUTE)}s`;
  if (milliseconds < DAY) return `${whole(HOUR)}h ${whole(MINUTE, HOUR)}m`;
  return `${whole(DAY)}d ${whole(HOUR, DAY)}h`;
}

/** The API gives every duration in seconds, as in `PT1.5S`. */
export function millisecondsOf({ duration }: { duration: string }): number {
  return Number(duration.slice(2, -1)) * SECOND;
}

export function fromNow(milliseconds: number): string {
  const distance = Math.abs(milliseconds);
  if (distance < 5 * SECOND) return "just now";
  if (distance < MINUTE) return relative.format(Math.trunc(milliseconds / SECOND), "second");
  if (distance < HOUR) return relative.format(Math.trunc(milliseconds / MINUTE), "minute");
  if (distance < 2 * DAY) return relative.format(Math.trunc(milliseconds / HOUR), "hour");
  return relative.format(Math.trunc(milliseconds / DAY), "day");
}

/** `SUCCESS` becomes `Success`. */
export function inWords(constant: string): string {
  return constant === "OK" ? constant : constant.charAt(0).toUpperCase() + constant.slice(1).toLowerCase();
}

export function shortType(type: string): string {
  return type.replace(/^(io\.kestra\.plugin\.)?(core\.(trigger\.|flow\.)?)?/, "");
}

/** An id's time and counter. The rest is the same for all that one process makes. */
export function shortId(id: string): string {
  return id.slice(0, 13);
}
