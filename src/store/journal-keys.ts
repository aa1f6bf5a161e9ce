import type { FlowKey } from "../model/execution.ts";

/** An execution's journal: entries by key. The runner writes them, save for signals, which come from outside. */
export type JournalEntries = Record<string, unknown>;

const TASK_RUN_PREFIX = "task:";

/** `path` is the task's id and the iterations of the loops around it. */
export const taskRunKey = (path: string): string => TASK_RUN_PREFIX + path;
export const isTaskRunKey = (key: string): boolean => key.startsWith(TASK_RUN_PREFIX);
export const signalKey = (name: string): string => `signal:${name}`;
/** Task runs and what `once` keeps: the entries that hold what tasks have made. */
export const holdsTaskData = (key: string): boolean => isTaskRunKey(key) || key.startsWith("once:");

/** A SECRET that the execution was given on its way, by a subflow or a resume. The entry is its sealed text. */
export const secretKey = (count: number): string => `secret:${count}`;

export function sealedSecretsIn(entryAt: (key: string) => unknown): string[] {
  const sealed: string[] = [];
  while (entryAt(secretKey(sealed.length)) !== undefined) sealed.push(entryAt(secretKey(sealed.length)) as string);
  return sealed;
}

/** The entry for a subflow that was started. */
export interface Child {
  id: string;
  flow: FlowKey;
  awaited: boolean;
}

export function childrenIn(entries: Iterable<[string, unknown]>): Child[] {
  return [...entries].flatMap(([key, entry]) => (key.startsWith("subflow:") ? [entry as Child] : []));
}

/** A pause that someone asked for. Each has signals of its own, since the first entry under a key stays. */
export interface ManualPause {
  isOn: boolean;
  pauseSignal: string;
  resumeSignal: string;
}

/** The one that is on, or else the next. */
export function manualPauseIn(hasEntry: (key: string) => boolean): ManualPause {
  let count = 0;
  while (hasEntry(signalKey(`resume-${count}`))) count++;
  const pauseSignal = `pause-${count}`;
  return { isOn: hasEntry(signalKey(pauseSignal)), pauseSignal, resumeSignal: `resume-${count}` };
}

export const STOP_KEY = signalKey("stop");
/** How the execution was ended from inside. */
export const EXIT_KEY = "exit";
/** Whether its trigger's work before the first task succeeded. */
export const PREPARED_KEY = "prepared";
/** Its final state, while `afterExecution` runs. */
export const VERDICT_KEY = "verdict";

/** Each claim of an execution numbers its chunks of log from a multiple of this. */
export const CHUNKS_PER_CLAIM = 2 ** 24;
