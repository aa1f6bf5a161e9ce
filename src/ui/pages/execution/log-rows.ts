import { isAtLeast, type LogLevel } from "../../../model/log.ts";
import { inert } from "../../../model/terminal.ts";
import type { LogEntry } from "../../api/types.ts";

export interface LogFilter {
  level: LogLevel;
  text: string;
  taskRunId: string | undefined;
}

/** One row on the screen. Rows of one height are what lets a long log scroll without being measured. */
export interface LogRow {
  line: LogEntry;
  text: string;
  isFirst: boolean;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: scripts colour their output with these.
const COLOUR_CODE = /\u001b\[[\d;]*m/g;

export function matching(lines: LogEntry[], { level, text, taskRunId }: LogFilter): LogEntry[] {
  const wanted = text.toLowerCase();
  return lines.filter(
    (line) =>
      isAtLeast(line.level, level) &&
      line.taskRunId === (taskRunId ?? line.taskRunId) &&
      (wanted === "" || line.message.replace(COLOUR_CODE, "").toLowerCase().includes(wanted)),
  );
}

/** Breaks each line to fit, after a space where there is one. */
export function rowsOf(lines: LogEntry[], columns: number): LogRow[] {
  const piece = new RegExp(`[^\\n]{0,${columns}}(?:\\n|$)|[^\\n]{1,${columns - 1}} |[^\\n]{${columns}}`, "gu");
  const rows: LogRow[] = [];
  for (const line of lines) {
    const message = inert(line.message.replace(COLOUR_CODE, "").replace(/\r\n?/g, "\n")).replaceAll("\t", "    ");
    const fits = message.length <= columns && !message.includes("\n");
    const pieces = fits ? [message] : (message.match(piece) ?? []).filter(Boolean);
    pieces.forEach((text, index) => void rows.push({ line, text: text.replace("\n", ""), isFirst: index === 0 }));
  }
  return rows;
}
