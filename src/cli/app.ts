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

/** What the commands need of the rest of the program. Each part loads only when it is asked for. */
export interface App {
  version: string;
  settings: Record<string, SettingFlag>;
  /** Resolves once the service has been told to stop, and has. */
  serve(flags: Flags): Promise<void>;
  offline(flags: Flags): Promise<Offline>;
  /** Lends a service with no triggers and no server, on a store that is thrown away afterwards. */
  alone<T>(flags: Flags, options: AloneOptions, use: (service: Service) => Promise<T>): Promise<T>;
}

/** What each file in `commands/` exports as its default: it is handed a command that has only its name. */
export type DefineCommand = (command: Command, app: App) => void;
