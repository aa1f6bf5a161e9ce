import type { TextSink } from "../process/run-process.ts";

const MAX_LOGGED_LINE = 256 * 1024;

export const COMMAND_START = "::{";

/** `isWhole` is false for the pieces of a line that was too long to hold. */
export type LineListener = (line: string, isWhole: boolean) => void;

/** Cuts text into lines in bounded memory. Only a line that may be a command is held up to `maxCommandLength`. */
export class LineSplitter implements TextSink {
  private pending = "";
  private isWhole = true;
  private limit: number | undefined;

  constructor(
    private readonly listener: LineListener,
    private readonly maxCommandLength = 0,
  ) {}

  write(text: string): void {
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      this.endLine(this.pending + text.slice(start, end));
      start = end + 1;
    }
    this.pending += text.slice(start);
    if (this.pending.length > MAX_LOGGED_LINE) this.shedPending();
  }

  end(): void {
    if (this.pending) this.endLine(this.pending);
  }

  private endLine(line: string): void {
    this.listener(line.endsWith("\r") ? line.slice(0, -1) : line, this.isWhole);
    this.pending = "";
    this.isWhole = true;
    this.limit = undefined;
  }

  private shedPending(): void {
    // Decided once for each line, since looking at a long string that was built in pieces copies all of it.
    this.limit ??= this.pending.startsWith(COMMAND_START) ? this.maxCommandLength : 0;
    if (this.pending.length <= this.limit) return;
    this.listener(this.pending, false);
    this.pending = "";
    this.isWhole = false;
    this.limit = 0;
  }
}
