/** Progress is stored at the second tick after it was made, so an execution that ends sooner is written only once. */
const TICK_MS = 100;

/**
 * One execution's standing request to be saved. It is emptied when the execution leaves memory, rather than taken out
 * of a Set: V8 keeps a busy Set's outgrown tables, and all they point to, until the next full collection.
 */
export interface Reminder {
  journal: { save(): Promise<unknown> } | undefined;
  isDue: boolean;
}

/** Stores the logs and progress of running executions, with one timer for all of them. */
export class Autosave {
  private recent: Reminder[] = [];
  private older: Reminder[] = [];
  private ticker: NodeJS.Timeout | undefined;

  soon(reminder: Reminder): void {
    if (reminder.isDue) return;
    reminder.isDue = true;
    this.recent.push(reminder);
    this.ticker ??= this.nextTick();
  }

  private nextTick(): NodeJS.Timeout {
    return setTimeout(() => this.tick(), TICK_MS).unref();
  }

  private tick(): void {
    const due = this.older;
    this.older = this.recent;
    this.recent = [];
    this.ticker = this.older.length > 0 ? this.nextTick() : undefined;
    for (const reminder of due) {
      reminder.isDue = false;
      // A save that fails also fails the execution's next, which is where it is dealt with.
      reminder.journal?.save().catch(() => undefined);
    }
  }
}
