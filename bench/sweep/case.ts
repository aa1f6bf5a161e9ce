import { timed } from "../support/storage.ts";
import type { Stage } from "./stage.ts";

/** One go at a case, with all that it needs in place. */
export interface Trial {
  /** Throws unless the work was done. */
  run(): Promise<unknown>;
  /** The least that Node or the plain SDK needs for the same bytes. It comes after `run`, and may use what that saw. */
  bare(): Promise<unknown>;
  tidy?(): Promise<unknown>;
}

export interface Case {
  /** The type, operation, command or page that it covers. */
  subject: string;
  variant?: string;
  /** No store takes part, so it runs beside the first alone. */
  storeless?: boolean;
  prepare(stage: Stage): Promise<Trial>;
}

export interface Group {
  name: string;
  /** The best of these counts. */
  rounds: number;
  cases: Case[];
}

export interface Figures {
  ms: number;
  bareMs: number;
  /** Of the service and its database. */
  cpuMs: number;
  /** The longest that the service's event loop stood still. */
  stallMs: number;
}

/** Past this, what a first round spends on warming up no longer matters. */
const LONG_ENOUGH_MS = 500;

/** Cases from a table whose keys are `subject` or `subject, variant`. */
export function casesOf<Row>(
  table: Record<string, Row>,
  prepare: (stage: Stage, row: Row, subject: string) => Promise<Trial>,
): Case[] {
  return Object.entries(table).map(([label, row]) => {
    const [subject = "", variant] = label.split(", ");
    return { subject, variant, prepare: (stage) => prepare(stage, row, subject) };
  });
}

export const labelOf = ({ subject, variant }: Case): string => (variant ? `${subject}, ${variant}` : subject);

export async function measure(each: Case, stage: Stage, rounds: number): Promise<Figures | { error: string }> {
  const all: Figures[] = [];
  const least = (figure: keyof Figures): number => Math.min(...all.map((figures) => figures[figure]));
  try {
    do all.push(await measureOnce(await each.prepare(stage), stage));
    while (all.length < rounds && least("ms") < LONG_ENOUGH_MS);
  } catch (error) {
    return { error: String(error).slice(0, 400) };
  }
  return { ms: least("ms"), bareMs: least("bareMs"), cpuMs: least("cpuMs"), stallMs: least("stallMs") };
}

async function measureOnce(trial: Trial, stage: Stage): Promise<Figures> {
  const cost = await stage.watchCost();
  const ms = await timed(trial.run);
  const spent = await cost();
  await trial.tidy?.();
  return { ms, ...spent, bareMs: await timed(trial.bare) };
}
