/** Calls `look` now and then, one call at a time. It paces real disks and databases, so it keeps real time. */
export class Pacer {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  /** While a look is under way: the longest pause that may follow it. */
  private pauseAfterLook: number | undefined;
  private stopped = false;

  /** `look` gives the milliseconds until it wants to be called again, and must not reject. */
  constructor(private readonly look: () => Promise<number>) {}

  /** Brings the next look forward. It never puts one off, so a stream of hints cannot starve it. */
  within(milliseconds: number): void {
    const dueAt = performance.now() + milliseconds;
    if (this.pauseAfterLook !== undefined) {
      this.pauseAfterLook = Math.min(this.pauseAfterLook, milliseconds);
    } else if (!this.stopped && dueAt < this.dueAt) {
      clearTimeout(this.timer);
      this.dueAt = dueAt;
      this.timer = setTimeout(() => void this.run(), milliseconds).unref();
    }
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }

  private async run(): Promise<void> {
    this.pauseAfterLook = Infinity;
    const wanted = await this.look();
    const pause = Math.min(wanted, this.pauseAfterLook);
    this.pauseAfterLook = undefined;
    this.dueAt = Infinity;
    this.within(pause);
  }
}
