import type { Command } from "commander";
import type { LogLine } from "../model/log.ts";
import type { Offline } from "../operations/offline.ts";
import type { Service } from "../operations/service.ts";

/** A command's options. Those named like a setting are read as that setting, on top of the environment. */
export type Flags = Record<string, unknown>;

export interface SettingFlag {
  /** Such as `--port <number>`. */
  usage: string;
  description: string;
  repeatable: boolean;
}

export interface AloneOptions {
  onLog(line: LogLine, execution: { id: string; flow: { key: string } }): void;
}

export interface BackupOptions extends Flags {
  force?: boolean;
}

export interface BackupReport {
  /** The data folder, or "PostgreSQL". */
  store: string;
  takenAt: string;
  executions: number;
  events: number;
  files: number;
}

export interface PausedTrigger {
  trigger: string;
  /** In words. */
  wouldFire: string;
  /** Why, if it was already paused in the backup. */
  pausedBefore: string | null;
}

export interface RestoreReport extends BackupReport {
  unfinished: number;
  triggers: PausedTrigger[];
  /** A file with the encryption key, where the service cannot take it from there. */
  keyToSet: string | undefined;
}

/** What the commands need of the rest of the program. Each part loads only when it is asked for. */
export interface App {
  version: string;
  settings: Record<string, SettingFlag>;
  /** Resolves once the service has been told to stop, and has. */
  serve(flags: Flags): Promise<void>;
  offline(flags: Flags): Promise<Offline>;
  /** Lends a service with no triggers and no server, on a store that is thrown away afterwards. */
  alone<T>(flags: Flags, options: AloneOptions, use: (service: Service) => Promise<T>): Promise<T>;
  backup(file: string, options: BackupOptions, signal: AbortSignal): Promise<BackupReport>;
  restore(file: string, options: BackupOptions): Promise<RestoreReport>;
}

/** What each file in `commands/` exports as its default: it is handed a command that has only its name. */
export type DefineCommand = (command: Command, app: App) => void;
