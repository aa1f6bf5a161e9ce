import type { LogLine } from "../model/log.ts";

const CHUNK_CHARACTERS = 32 * 1024;

/** A line, and the messages after it that differ in nothing else. A script's output is mostly such runs. */
interface LogRun extends LogLine {
  more?: string[];
}

/** Packs lines into chunks as they come, so that a flood of them is never stored or read in one piece. */
export class LogChunks {
  private readonly full: string[] = [];
  private runs: LogRun[] = [];
  private characters = 0;

  add(line: LogLine): void {
    const last = this.runs.at(-1);
    if (last && continues(last, line)) {
      last.more ??= [];
      last.more.push(line.message);
    } else {
      this.runs.push({ ...line });
    }
    this.characters += line.message.length + 1;
    if (this.characters >= CHUNK_CHARACTERS) this.closeChunk();
  }

  /** Gives the JSON of each chunk, and starts afresh. */
  take(): string[] {
    if (this.runs.length > 0) this.closeChunk();
    return this.full.splice(0);
  }

  private closeChunk(): void {
    this.full.push(JSON.stringify(this.runs));
    this.runs = [];
    this.characters = 0;
  }
}

function continues(run: LogRun, { time, level, taskRunId, attempt }: LogLine): boolean {
  return run.time === time && run.level === level && run.taskRunId === taskRunId && run.attempt === attempt;
}

export function linesOfChunk(json: string): LogLine[] {
  const runs: LogRun[] = JSON.parse(json);
  return runs.flatMap(({ more = [], ...line }) => [line, ...more.map((message) => ({ ...line, message }))]);
}
