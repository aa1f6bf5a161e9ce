import { shellWords } from "../../model/shell-words.ts";
import type { TaskContext } from "../../plugin/task.ts";
import type { Job } from "./job.ts";
import { inheritedEnvironment } from "./process/environment.ts";
import { runProcess, type Sinks } from "./process/run-process.ts";

export function runLocal(context: TaskContext<unknown>, job: Job, sinks: Sinks): Promise<number> {
  const { interpreter, source, folder } = job;
  // A pip that is reached without the flow's virtual environment refuses, instead of changing the machine's Python.
  const env = { ...context.host.shared(inheritedEnvironment).local, PIP_REQUIRE_VIRTUALENV: "true", ...job.env };
  const command = interpreter ? `exec ${shellWords(...interpreter, source)}` : source;
  return runProcess(context, { source: command, folder, env, mark: job.id }, sinks);
}
