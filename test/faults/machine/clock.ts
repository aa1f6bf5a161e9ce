import { renameSync, writeFileSync } from "node:fs";
import { locate } from "../../support/servers/programs.ts";

/** A clock begins so many seconds ahead of the machine's, which shows whether a process goes by it. */
const HEAD_START = 60;

/** The time of day of the processes that are started with its environment. The machine's own is left alone. */
export class SteppedClock {
  /** In seconds, like every step. */
  private offset = 0;
  private highestOffset = 0;

  constructor(private readonly file: string) {
    this.step(HEAD_START);
  }

  /** No process has yet read a later time than this, in epoch seconds. */
  get latest(): number {
    return Math.ceil(Date.now() / 1000) + this.highestOffset;
  }

  step(seconds: number): void {
    this.offset += seconds;
    this.highestOffset = Math.max(this.highestOffset, this.offset);
    writeFileSync(`${this.file}.next`, `${this.offset < 0 ? "" : "+"}${this.offset}\n`);
    renameSync(`${this.file}.next`, this.file);
  }

  /** Spares the wait for a clock that was set back. */
  catchUp(): void {
    this.step(this.highestOffset - this.offset);
  }

  get nodeEnv(): Record<string, string> {
    return { NODE_OPTIONS: `--import=${new URL("clock-preload.mjs", import.meta.url)}`, CLOCK_OFFSET_FILE: this.file };
  }

  async nativeEnv(): Promise<Record<string, string>> {
    return {
      LD_PRELOAD: await locate("libfaketime"),
      FAKETIME_TIMESTAMP_FILE: this.file,
      FAKETIME_CACHE_DURATION: "1",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      NO_FAKE_STAT: "1",
    };
  }
}
