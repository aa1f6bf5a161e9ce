import type { Flow, Task } from "../flow/compiled.ts";
import { everyTask } from "../flow/every-task.ts";
import { attemptCount, type Stop, type TaskRun } from "../model/execution.ts";
import { type State, succeeded } from "../model/states.ts";
import type { ControlDefinition } from "../plugin/control.ts";
import {
  type Child,
  EXIT_KEY,
  isTaskRunKey,
  type JournalEntries,
  manualPauseIn,
  PREPARED_KEY,
  STOP_KEY,
  signalKey,
  taskRunKey,
  VERDICT_KEY,
} from "../store/journal-keys.ts";
import { taskRunsOf } from "../store/queries/executions.ts";

/** What an attempt keeps besides its task run. */
const OWNED_KEY = /^(?<kind>[\w-]+):(?<path>[^#]*)#\d+\/(?<name>.*)$/s;

/** A control's attempt is continued, since a new one would run all its children and subflows afresh. */
type Fate = "kept" | "forgotten" | "continued" | "retried";

/**
 * The journal of an execution that did not succeed, as it must be for the runner to go on from the failure: what
 * succeeded stays, what failed is open again, and what ran because of the end (`errors`, `finally`) is forgotten.
 */
export function rewindJournal(flow: Flow, entries: JournalEntries, now: number): JournalEntries {
  const rewound = new Map(Object.entries(entries));
  for (const key of [STOP_KEY, VERDICT_KEY]) rewound.delete(key);
  const exit = entries[EXIT_KEY] as Stop | undefined;
  if (exit && !succeeded(exit.state)) rewound.delete(EXIT_KEY);
  rewound.delete(signalKey(manualPauseIn((key) => rewound.has(key)).pauseSignal));
  if (rewound.get(PREPARED_KEY) === false) rewound.delete(PREPARED_KEY);

  const tasks = new Map(everyTask(flow).map((task) => [task.id, task]));
  const fates = fatesOf(flow, tasks, taskRunsOf(entries));
  for (const [key, entry] of rewound) {
    const isTaskRun = isTaskRunKey(key);
    const { kind = "", path = "", name = "" } = (!isTaskRun && OWNED_KEY.exec(key)?.groups) || {};
    const taskRun = (isTaskRun ? entry : entries[taskRunKey(path)]) as TaskRun | undefined;
    if (!taskRun) continue;

    const fate = fates.get(taskRun.id);
    if (fate === "forgotten") {
      rewound.delete(key);
      rewound.delete(signalKey(taskRun.id));
    } else if (isTaskRun && fate !== "kept") {
      rewound.set(key, fate === "continued" ? continued(taskRun, now) : retried(taskRun));
    } else if (fate === "continued" && isSetback({ kind, name, entry }, tasks.get(taskRun.taskId), entries)) {
      rewound.delete(key);
    }
  }
  return Object.fromEntries(rewound);
}

function fatesOf(flow: Flow, tasks: Map<string, Task>, taskRuns: TaskRun[]): Map<string, Fate> {
  const handlers = [flow, ...tasks.values()].flatMap((owner) => [...owner.errors, ...owner.finally]);
  const afterTheEnd = new Set([...handlers, ...flow.afterExecution]);

  const fates = new Map<string, Fate>();
  const fateOf = ({ taskId, parentId, state }: TaskRun): Fate => {
    const task = tasks.get(taskId);
    const outer = parentId === undefined ? "continued" : fates.get(parentId);
    if (outer !== "continued") return outer === "forgotten" ? "forgotten" : "kept";
    if (!task || afterTheEnd.has(task)) return "forgotten";
    if (succeeded(state)) return "kept";
    return task.definition.kind === "control" && task.definition.onRestart !== "afresh" ? "continued" : "retried";
  };
  // A control starts before its children.
  for (const taskRun of taskRuns) fates.set(taskRun.id, fateOf(taskRun));
  return fates;
}

/** Whether something that a control kept would only lead it to the same end again. */
function isSetback(
  { kind, name, entry }: { kind: string; name: string; entry: unknown },
  control: Task | undefined,
  entries: JournalEntries,
): boolean {
  if (kind === "subflow") {
    const child = entry as Child;
    const result = entries[signalKey(child.id)] as { state: State } | undefined;
    return child.awaited && !(result && succeeded(result.state));
  }
  const { onRestart } = (control?.definition ?? {}) as Partial<ControlDefinition>;
  return kind === "time-up" || (kind === "once" && typeof onRestart === "object" && onRestart.forget.includes(name));
}

function retried(taskRun: TaskRun): TaskRun {
  const cleared = { endedAt: undefined, retryAt: undefined, firstTriedAt: undefined, outputs: undefined };
  return { ...taskRun, ...cleared, state: "RESTARTED", attemptsBeforeRestart: attemptCount(taskRun) };
}

/** Its last attempt begins again now, so that its `timeout` does too. */
function continued(taskRun: TaskRun, now: number): TaskRun {
  const earlier = taskRun.attempts.slice(0, -1);
  // With no attempt at all it failed in `runIf`, which is then asked again.
  const attempts = taskRun.attempts.length > 0 ? [...earlier, { startedAt: now, state: "RUNNING" as const }] : [];
  const attemptsBeforeRestart = Math.max(0, attemptCount(taskRun) - 1);
  return { ...retried(taskRun), outputs: taskRun.outputs, attempts, attemptsBeforeRestart };
}
