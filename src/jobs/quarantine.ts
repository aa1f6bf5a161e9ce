/** The longest that other work is held back, once for the node to fall quiet and once for the suspect to run. */
const HOLD_MS = 5000;

/**
 * Runs executions that may be crashing the process one at a time and with as little else as can be, so that the next
 * crash blames the right one. It uses real time, since it is about this process.
 */
export class Quarantine {
  private suspectWaiting = false;
  private suspectRunning = false;
  private holding: NodeJS.Timeout | undefined;
  private waitedEnough = false;

  constructor(private readonly onChange: () => void) {}

  get holdsOthersBack(): boolean {
    return this.holding !== undefined;
  }

  wantsSuspect(workersInUse: number): boolean {
    return this.suspectWaiting && !this.suspectRunning && (workersInUse === 0 || this.waitedEnough);
  }

  noteWaiting(waiting: boolean): void {
    this.suspectWaiting = waiting;
    if (this.suspectRunning) return;
    if (!waiting) this.release();
    else if (!this.waitedEnough) this.hold();
  }

  suspectStarted(): void {
    this.release();
    this.suspectRunning = true;
    this.hold();
  }

  suspectEnded(): void {
    this.release();
    this.suspectRunning = false;
    this.noteWaiting(this.suspectWaiting);
    this.onChange();
  }

  release(): void {
    clearTimeout(this.holding);
    this.holding = undefined;
    this.waitedEnough = false;
  }

  private hold(): void {
    this.holding ??= setTimeout(() => {
      this.holding = undefined;
      this.waitedEnough = true;
      this.onChange();
    }, HOLD_MS);
  }
}
