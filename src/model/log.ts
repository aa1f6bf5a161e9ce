export const LOG_LEVELS = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** One line of an execution's log. */
export interface LogLine {
  time: number;
  level: LogLevel;
  message: string;
  taskId?: string;
  taskRunId?: string;
  /** Counted from 0. */
  attempt?: number;
}

export function isAtLeast(level: LogLevel, lowest: LogLevel): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(lowest);
}

/** The service's own log, as opposed to an execution's. pino fits it. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;
