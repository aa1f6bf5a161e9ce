import { availableParallelism } from "node:os";
import { DEFAULT_LIMITS } from "../model/limits.ts";
import type { HostSettings } from "../plugin/ports.ts";

const DAY_MS = 86_400_000;

/** Times are in milliseconds and sizes in bytes. */
export interface Settings extends HostSettings {
  /** The folder of flow files. Without one there are only the flows made through the API. */
  flows: string | undefined;
  /** A PostgreSQL URL. Without one the store is a SQLite file in `data`. */
  database: string | undefined;
  /** Where files go. Without it they go to `data`. */
  storage: string | undefined;
  secretsDir: string | undefined;
  /** npm packages and files that export further types. */
  plugin: string[];
  workers: number;
  retention: number;
  drainTimeout: number;
  host: string;
  port: number;
  publicUrl: string | undefined;
  /** Without one, `serve` makes one and keeps it in `data`. */
  token: string | undefined;
  requestTimeout: number;
  maxConnections: number;
  logLevel: "debug" | "info" | "warn" | "error";
  logFormat: "auto" | "pretty" | "json";
}

export const DEFAULT_SETTINGS: Settings = {
  ...DEFAULT_LIMITS,
  flows: "flows",
  data: ".tripline",
  database: undefined,
  storage: undefined,
  secretsDir: undefined,
  plugin: [],
  workers: 500,
  maxScripts: 8 * availableParallelism(),
  retention: 30 * DAY_MS,
  drainTimeout: 25_000,
  passEnv: [],
  taskRunner: "auto",
  host: "127.0.0.1",
  port: 8080,
  publicUrl: undefined,
  token: undefined,
  requestTimeout: 120_000,
  maxConnections: 10_000,
  logLevel: "info",
  logFormat: "auto",
};
