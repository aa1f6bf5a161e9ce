import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startService, type TestService, type TestServiceOptions } from "./service.ts";

type Task = Record<string, unknown>;

/** A service whose flow runs `tasks`, the last with the id "task" unless it has one. `run` sends it a webhook. */
export async function serviceWith(tasks: Task | Task[], options: TestServiceOptions & { flow?: object } = {}) {
  const service = await startService(options);
  onTestFinished(() => service.stop());
  await service.deploy({
    triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key" }],
    tasks: [tasks].flat().map((task) => ({ id: "task", ...task })),
    ...options.flow,
  });

  const begin = async (body: unknown = {}): Promise<string> => (await service.push(body)).json().id;
  const finished = async (id: string) => {
    const execution = await service.finished(id);
    const { outputs, attempts } = execution.task("task") ?? {};
    return { ...execution, out: outputs, error: attempts?.at(-1)?.error };
  };
  return { service, begin, finished, run: async (body?: unknown) => finished(await begin(body)) };
}

/** Runs the tasks once, with `body` as `trigger.body`. `out` and `error` are those of "task". */
export async function runOnce(tasks: Task | Task[], body?: unknown, options?: Parameters<typeof serviceWith>[1]) {
  const { service, run } = await serviceWith(tasks, options);
  return { ...(await run(body)), service };
}

export async function storedFile({ service }: TestService, uri: string): Promise<Buffer> {
  return buffer((await service.intake.openFile(uri, new AbortController().signal)).body);
}
