import type { Flow, Task, Trigger } from "./compiled.ts";

export interface TaskOutline {
  id: string;
  type: string;
  description: string | undefined;
  disabled: boolean;
  line: number;
  /** The siblings that it waits for, inside a Dag. */
  dependsOn: readonly string[] | undefined;
  /** By the key that holds them: `tasks`, `then`, `cases.red`, `errors`. */
  branches: Record<string, TaskOutline[]>;
}

export interface FlowOutline extends Record<"tasks" | "errors" | "finally" | "afterExecution", TaskOutline[]> {
  triggers: Pick<TaskOutline, "id" | "type" | "description" | "disabled" | "line">[];
}

/** A flow's triggers and tree of tasks as plain data, for drawing. */
export function outlineOf(flow: Flow): FlowOutline {
  return {
    triggers: flow.triggers.map(outlineTrigger),
    tasks: flow.tasks.map(outlineTask),
    errors: flow.errors.map(outlineTask),
    finally: flow.finally.map(outlineTask),
    afterExecution: flow.afterExecution.map(outlineTask),
  };
}

export function outlineTrigger({
  id,
  definition,
  description,
  disabled,
  at,
}: Trigger): FlowOutline["triggers"][number] {
  return { id, type: definition.type, description, disabled, line: at.line };
}

function outlineTask({ id, definition, description, disabled, line, dependsOn, branches }: Task): TaskOutline {
  const outlines = Array.from(branches, ([name, tasks]) => [name, tasks.map(outlineTask)]);
  return { id, type: definition.type, description, disabled, line, dependsOn, branches: Object.fromEntries(outlines) };
}
