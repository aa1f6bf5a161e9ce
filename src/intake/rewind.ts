import type { Flow, Task } from "../flow/compiled.ts";
import type { TaskRun } from "../model/execution.ts";
import { type State, succeeded } from "../model/states.ts";
import {
  EXIT_KEY,
  isTaskRunKey,
  type JournalEntries,
  PREPARED_KEY,
  STOP_KEY,
  signalKey,
  taskRunKey,
  VERDICT_KEY,
} from "../store/journal-keys.ts";
import { taskRunsOf } from "../store/queries/executions.ts";

/** What a task run keeps besides itself: `kind:path#attempt/name`. */
const OWNED_KEY = /^(?<kind>[\w-]+):(?<path>[^#]*)#/;

/**
 * The journal of an execution that did not succeed, as it must be for the runner to go on from the failure: what
 * succeeded stays, what failed is open again, and what ran because of the end (`errors`, `finally`) is forgotten.
 */
export function rewindJournal(flow: Flow, entries: JournalEntries, now: number): JournalEntries {
  const rewound = new Map(Object.entries(entries));
  for (const key of [STOP_KEY, EXIT_KEY, VERDICT_KEY]) rewound.delete(key);
  if (rewound.get(PREPARED_KEY) === false) rewound.delete(PREPARED_KEY);

  const fates = fatesOf(flow, taskRunsOf(entries));
  for (const [key, entry] of rewound) {
    if (!isTaskRunKey(key)) continue;
    const taskRun = entry as TaskRun;
    const fate = fates.get(taskRun.id);
    if (fate === "forgotten") for (const each of [key, signalKey(taskRun.id)]) rewound.delete(each);
    else if (fate !== "kept") rewound.set(key, fate === "continued" ? continued(taskRun, now) : retried(taskRun));
  }

  for (const [key, entry] of rewound) {
    const { kind, path } = OWNED_KEY.exec(key)?.groups ?? {};
    const owner =
      path === undefined || isTaskRunKey(key) ? undefined : (entries[taskRunKey(path)] as TaskRun | undefined);
    const fate = owner && fates.get(owner.id);
    const childKey = kind === "subflow" ? signalKey((entry as { id: string }).id) : undefined;
    const isSetback = kind === "time-up" || (childKey !== undefined && !childSucceeded(entry, entries[childKey]));
    if (fate === "forgotten" || (fate === "continued" && isSetback)) rewound.delete(key);
  }
  return Object.fromEntries(rewound);
}

function childSucceeded(child: unknown, result: unknown): boolean {
  if (!(child as { awaited: boolean }).awaited) return true;
  return result !== undefined && succeeded((result as { state: State }).state);
}

/** A container is continued, since a new attempt would run all its children afresh. Other tasks are retried. */
type Fate = "kept" | "forgotten" | "continued" | "retried";

function fatesOf(flow: Flow, taskRuns: TaskRun[]): Map<string, Fate> {
  const tasks = new Map<string, Task>();
  const handlers = new Set([...flow.errors, ...flow.finally, ...flow.afterExecution]);
  const visit = (task: Task): void => {
    tasks.set(task.id, task);
    for (const handler of [...task.errors, ...task.finally]) handlers.add(handler);
    for (const branch of task.branches.values()) branch.forEach(visit);
  };
  [...flow.tasks, ...handlers].forEach(visit);

  const fates = new Map<string, Fate>();
  const fateOf = ({ taskId, parentId, state }: TaskRun): Fate => {
    const task = tasks.get(taskId);
    const outer = parentId === undefined ? "continued" : fates.get(parentId);
    if (outer !== "continued") return outer === "forgotten" ? "forgotten" : "kept";
    if (!task || handlers.has(task)) return "forgotten";
    if (succeeded(state)) return "kept";
    const { definition } = task;
    return definition.kind === "control" && definition.container ? "continued" : "retried";
  };
  // A container starts before its children.
  for (const taskRun of taskRuns) fates.set(taskRun.id, fateOf(taskRun));
  return fates;
}

function retried(taskRun: TaskRun): TaskRun {
  const cleared = { endedAt: undefined, retryAt: undefined, outputs: undefined };
  return { ...taskRun, ...cleared, state: "RESTARTED", attemptsBeforeRestart: taskRun.attempts.length };
}

/** Its last attempt begins again now, so that its `timeout` does too. */
function continued(taskRun: TaskRun, now: number): TaskRun {
  const attempts = taskRun.attempts.length > 0 ? taskRun.attempts.with(-1, { startedAt: now, state: "RUNNING" }) : [];
  return { ...taskRun, state: "RESTARTED", endedAt: undefined, attempts };
}
