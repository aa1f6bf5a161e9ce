import { flowVariable } from "../flow/scope.ts";
import { attemptCount, type TaskRun } from "../model/execution.ts";
import type { Scope, ScopeFunctions } from "../model/template.ts";
import type { Data, Value } from "../model/value.ts";
import type { Execution } from "./execution.ts";
import type { Frame } from "./frame.ts";
import type { Step } from "./step.ts";

const instant = (time: number): string => new Date(time).toISOString();

/** What templates see during an execution; inside a task if `step` is given. Each name is built only when read. */
export class ExecutionScope implements Scope {
  constructor(
    private readonly execution: Execution,
    private readonly step?: Step,
  ) {}

  get functions(): ScopeFunctions {
    return this.execution.functions;
  }

  get(name: string): Value | undefined {
    const { execution, step } = this;
    switch (name) {
      case "trigger":
        return execution.triggerVariables;
      case "outputs":
        return execution.results.view("outputs", step?.frame.isolatedIn);
      case "tasks":
        return execution.results.view("states", step?.frame.isolatedIn);
      case "inputs":
        return execution.inputs;
      case "labels":
        return execution.particulars.labels;
      case "execution":
        return {
          id: execution.id,
          startDate: instant(execution.createdAt),
          originalId: execution.particulars.originalId ?? execution.id,
          state: execution.verdict?.state ?? "RUNNING",
        };
      case "task":
        return step && { id: step.task.id, type: `io.kestra.plugin.${step.task.definition.type}` };
      case "taskrun":
        return step && taskRunVariable(step.taskRun);
      case "parent":
        return step && parentsOf(step.frame)?.[0];
      case "parents":
        return step && parentsOf(step.frame);
      default: {
        const variables = step?.frame.variables;
        if (variables && Object.hasOwn(variables, name)) return variables[name];
        return flowVariable(execution.flow, execution.parts.surroundings, name);
      }
    }
  }
}

function taskRunVariable(taskRun: TaskRun): Data {
  const { id, startedAt, attempts, parentId, value, iteration } = taskRun;
  const attemptsCount = attemptCount(taskRun) - (attempts.at(-1)?.state === "RUNNING" ? 1 : 0);
  return { id, startDate: instant(startedAt), attemptsCount, parentId, value, iteration };
}

/** Nearest first, leaving out those with neither a value nor outputs. */
function parentsOf(frame: Frame): Data[] | undefined {
  const parents: Data[] = [];
  for (let level: Frame | undefined = frame; level?.container; level = level.outer) {
    const { value, iteration, outputs } = level.container;
    if (value !== undefined || outputs)
      parents.push({ taskrun: value === undefined ? undefined : { value, iteration }, outputs });
  }
  return parents.length > 0 ? parents : undefined;
}
