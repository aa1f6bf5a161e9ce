import type { Clock } from "../model/clock.ts";
import type { ReportTrigger } from "../store/rules/health.ts";
import type { TriggerRef } from "../store/rules/triggers.ts";

/** A trigger that stays as it is writes its health no more often than this. */
const REFRESH_MS = 5000;

export interface PartStatus {
  error?: string;
  warning?: string;
  lag?: number;
  next?: number;
}

/** Joins what a trigger's poll and its listener each report, so that one's success does not hide the other's failure. */
export class Health {
  private readonly parts = new Map<string, PartStatus>();
  private last: { summary: string; at: number } | undefined;

  constructor(
    private readonly trigger: TriggerRef,
    private readonly clock: Clock,
    private readonly write: (report: ReportTrigger) => void,
  ) {}

  update(part: "poll" | "listen", status: PartStatus): void {
    this.parts.set(part, status);
    this.report();
  }

  /** For a part that this trigger turns out not to have. That is no sign that its source can be reached. */
  withdraw(part: "poll" | "listen"): void {
    if (this.parts.delete(part) && this.parts.size > 0) this.report();
  }

  private report(): void {
    const first = <Key extends keyof PartStatus>(key: Key): NonNullable<PartStatus[Key]> | null =>
      [...this.parts.values()].find((each) => each[key] !== undefined)?.[key] ?? null;

    const now = this.clock.now();
    const summary = JSON.stringify([first("error"), first("warning"), first("lag") === 0, this.parts.size]);
    if (this.last?.summary === summary && Math.abs(now - this.last.at) < REFRESH_MS) return;
    this.last = { summary, at: now };
    const report = { error: first("error"), warning: first("warning"), lag: first("lag"), next: first("next") };
    this.write({ kind: "reportTrigger", ...this.trigger, ...report });
  }
}
