import type { ExecutionFacts } from "../../flow/new-execution.ts";
import { readableFiles } from "../../flow/readable-files.ts";
import { toJson } from "../../model/json.ts";
import type { ExecutionNews } from "../../model/notice.ts";
import type { State } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import type { Notify } from "../../store/rules/notices.ts";
import type { Listeners } from "./listeners.ts";

/** Tells those who listen that an execution has reached a state. Undefined when nobody does. */
export function executionNotice(
  listeners: Listeners,
  execution: ExecutionFacts,
  state: State,
  outputs?: Data,
): Notify | undefined {
  const { id, flow, particulars } = execution;
  const audience = listeners.of(state, flow.key);
  if (audience.length === 0) return undefined;

  // These can be large, so they travel only if a template will read them.
  const isRead = (name: string): boolean => audience.some(({ trigger }) => trigger.reads.has(name));
  const taskOutputs = isRead("outputs") ? execution.taskOutputs : undefined;
  const inputs = isRead("inputs") ? particulars.inputs : undefined;
  const taskRuns = execution.allTaskRuns();
  const retried = taskRuns.filter(({ attempts }) => attempts.length > 1).flatMap(({ attempts }) => attempts);
  const news: ExecutionNews = {
    executionId: id,
    namespace: flow.namespace,
    flowId: flow.id,
    flowRevision: flow.revision,
    state,
    startDate: new Date(execution.createdAt).toISOString(),
    labels: particulars.labels ?? {},
    outputs,
    taskOutputs,
    inputs,
    retriedStates: [...new Set(retried.map((attempt) => attempt.state))],
    pausedAt: taskRuns.findLast((taskRun) => taskRun.state === "PAUSED")?.id,
    files: readableFiles(execution, { outputs, taskOutputs, inputs }),
    causes: [...new Set([...(particulars.causes ?? []), flow.key])],
  };
  return { kind: "notify", topic: state, flow: flow.key, data: toJson(news) };
}
