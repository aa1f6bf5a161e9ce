import type { Flags } from "../cli/app.ts";
import { parseDuration } from "../model/duration.ts";
import { TriplineError } from "../model/problem.ts";
import { flagOf, SETTINGS, SIZE_UNITS, TIME_UNITS, type ValueKind, variableOf } from "./setting-flags.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

interface Reading {
  /** Undefined when the text is no such value. */
  parse(text: string): unknown;
  expected: string;
}

const AS_IT_IS: Reading = { parse: (text) => text, expected: "some text" };
const MAY_BE_ZERO: (keyof Settings)[] = ["port", "drainTimeout", "diskReserve"];

const READINGS: Record<Exclude<ValueKind, string[]>, Reading> = {
  text: AS_IT_IS,
  folder: AS_IT_IS,
  url: AS_IT_IS,
  names: { parse: (text) => text.split(/[\s,]+/).filter(Boolean), expected: "names with commas between them" },
  modules: {
    parse: (text) => text.split(/\s*,\s*/).filter(Boolean),
    expected: "packages or files with commas between them",
  },
  origin: {
    parse: (text) => (/^https?:\/\/[^/]+\/?$/i.test(text) && URL.canParse(text) ? new URL(text).origin : undefined),
    expected: "a URL with no path, such as https://tripline.example.com",
  },
  number: { parse: wholeNumber, expected: "a whole number above zero" },
  port: {
    parse: (text) => (Number(text) <= 65_535 ? wholeNumber(text) : undefined),
    expected: "a number from 0 to 65535",
  },
  size: { parse: parseSize, expected: "a size such as 512KiB, 25MiB or 1GB" },
  duration: { parse: parseTime, expected: "a duration with its unit, such as 30s, 10min, 12h, 90d or P90D" },
};

/** A flag wins over the environment, and that over the default. */
export function readSettings(flags: Flags, env: NodeJS.ProcessEnv): Settings {
  const settings: Record<string, unknown> = { ...DEFAULT_SETTINGS };
  for (const [name, [kind]] of Object.entries(SETTINGS)) {
    const isFlag = flags[name] !== undefined;
    const text = String(isFlag ? flags[name] : (env[variableOf(name)] ?? "")).trim();
    // Kubernetes sets TRIPLINE_PORT=tcp://... in every pod beside a Service of that name.
    if (text === "" || (name === "port" && !isFlag && text.startsWith("tcp://"))) continue;

    const { parse, expected } = readingOf(kind);
    settings[name] = parse(text);
    if (settings[name] === undefined || isUnsafe(name as keyof Settings, text, settings[name])) {
      throw new TriplineError("setting.invalid", {
        problem: `${isFlag ? flagOf(name) : variableOf(name)} cannot be "${text}".`,
        fix: `Give ${expected}.`,
      });
    }
  }
  return settings as unknown as Settings;
}

function isUnsafe(name: keyof Settings, text: string, value: unknown): boolean {
  // Months or minutes? Taking the wrong one would delete history.
  if (name === "retention" && /^[\d.]+ *m$/i.test(text)) return true;
  return value === 0 && !MAY_BE_ZERO.includes(name);
}

function readingOf(kind: ValueKind): Reading {
  if (!Array.isArray(kind)) return READINGS[kind];
  return { parse: (text) => kind.find((word) => word === text.toLowerCase()), expected: `one of ${kind.join(", ")}` };
}

function wholeNumber(text: string): number | undefined {
  return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

function parseSize(text: string): number | undefined {
  const [, amount, prefix = ""] = /^(\d+(?:\.\d+)?) *([kmg]i?)?b?$/i.exec(text) ?? [];
  const unit = Object.entries(SIZE_UNITS).find(([name]) => name.toLowerCase() === `${prefix.toLowerCase()}b`);
  return amount && unit ? Math.round(Number(amount) * unit[1]) : undefined;
}

const TIME_PART = /(\d+(?:\.\d+)?) *(ms|w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) */g;

function parseTime(text: string): number | undefined {
  if (text === "0") return 0;
  if (/^p[^-]*$/i.test(text)) return parseDuration(text);
  let total = 0;
  const rest = text.toLowerCase().replace(TIME_PART, (_part, amount: string, unit: string) => {
    total += Number(amount) * TIME_UNITS[(unit === "ms" ? unit : unit[0]) as keyof typeof TIME_UNITS];
    return "";
  });
  return rest === "" ? Math.round(total) : undefined;
}
