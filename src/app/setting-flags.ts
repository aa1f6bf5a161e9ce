import type { SettingFlag } from "../cli/app.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

/** How a setting is written: one of these kinds of value, or one of a list of words. */
export type ValueKind =
  "text" | "folder" | "url" | "origin" | "names" | "modules" | "number" | "port" | "size" | "duration" | string[];

type Described = [kind: ValueKind, description: string];

/** Each is a flag of `serve`, and TRIPLINE_<NAME> in the environment. */
export const SETTINGS: Record<keyof Settings, Described> = {
  flows: ["folder", "the flow files, at any depth"],
  data: ["folder", "holds the SQLite store, files and the token"],
  host: ["text", "the address to listen on; 0.0.0.0 for all"],
  port: ["port", "the port to listen on; 0 for any that is free"],
  publicUrl: ["origin", "how people reach the service through a proxy, for links"],
  token: ["text", "the API's token; without it, one is made and kept in the data folder"],
  database: ["url", "a PostgreSQL URL, in place of SQLite"],
  storage: ["url", "where files go: s3://, az:// or a folder"],
  secretsDir: ["folder", "a file for each secret, read at each use"],
  plugin: ["modules", "an npm package or a file with your own triggers and tasks"],
  passEnv: ["names", "environment variables that scripts inherit"],
  taskRunner: [["auto", "process"], "process runs every script on this machine, whatever image it names"],
  workers: ["number", "executions that run at once"],
  maxScripts: ["number", "scripts that run at once; by default 8 for each core"],
  retention: ["duration", "how long finished executions and events are kept"],
  drainTimeout: ["duration", "how long running tasks get to finish when the service stops"],
  requestTimeout: ["duration", "how long a sender may take over one request"],
  maxConnections: ["number", "open connections; past this, the one that has been idle or slow longest is closed"],
  maxBodySize: ["size", "the largest request body"],
  maxJsonDepth: ["number", "the deepest nesting in JSON from outside"],
  maxFlowSize: ["size", "the largest flow file"],
  maxValueSize: ["size", "the largest rendered value or task output"],
  maxSubflowDepth: ["number", "the longest chain of subflows"],
  maxLogSize: ["size", "the longest log of one task run"],
  diskReserve: ["size", "events are refused while the data folder's disk has less free"],
  logLevel: [["debug", "info", "warn", "error"], "the least that the service logs"],
  logFormat: [["auto", "pretty", "json"], "auto is pretty on a terminal and JSON elsewhere"],
};

/** Largest first, in bytes and in milliseconds. */
export const SIZE_UNITS = { GiB: 2 ** 30, GB: 1e9, MiB: 2 ** 20, MB: 1e6, KiB: 1024, KB: 1000, B: 1 };
export const TIME_UNITS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
export const variableOf = (name: string): string => `TRIPLINE_${name.replace(/[A-Z]/g, "_$&").toUpperCase()}`;

export function settingFlags(): Record<string, SettingFlag> {
  const flags = Object.entries(SETTINGS).map(([name, [kind, description]]): [string, SettingFlag] => {
    const usual = describeDefault(name as keyof Settings);
    return [
      name,
      {
        usage: `${flagOf(name)} <${Array.isArray(kind) ? kind.join("|") : kind}>`,
        description: usual ? `${description} (default: ${usual})` : description,
        repeatable: kind === "names" || kind === "modules",
      },
    ];
  });
  return Object.fromEntries(flags);
}

function describeDefault(name: keyof Settings): string {
  const [kind, description] = SETTINGS[name];
  const value = DEFAULT_SETTINGS[name];
  if (description.includes("by default")) return "";
  if (kind !== "size" && kind !== "duration") return String(value ?? "");
  const units = Object.entries(kind === "size" ? SIZE_UNITS : TIME_UNITS);
  const [unit, scale] = units.find(([, each]) => Number(value) % each === 0) ?? ["", 1];
  return `${Number(value) / scale}${unit}`;
}
