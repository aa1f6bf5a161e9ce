import { z } from "zod";
import { defineTask } from "../../src/plugin/task.ts";

export interface ProbeCall {
  value: string | undefined;
  executionId: string;
  taskRunId: string;
  attempt: number;
  /** Lets a call with `hold: true` return. */
  release(): void;
  aborted: boolean;
}

/** A task of type `test.Probe` with an outside effect that the test can see, hold up and fail. */
export function probe() {
  const calls: ProbeCall[] = [];
  const plugin = defineTask({
    type: "test.Probe",
    summary: "Records that it ran.",
    config: z.strictObject({
      value: z.string().optional(),
      hold: z.boolean().default(false),
      failures: z.int().default(0).describe("So many of a task run's attempts fail."),
    }),
    examples: [],
    async run({ config, info, onAbort }) {
      await new Promise<void>((release, reject) => {
        const { executionId, taskRunId, attempt } = info;
        const call = { value: config.value, executionId, taskRunId, attempt, release, aborted: false };
        calls.push(call);
        onAbort((reason) => {
          call.aborted = true;
          reject(reason);
        });
        if (!config.hold) release();
      });
      if (info.attempt < config.failures) throw new Error(`Attempt ${info.attempt} fails on purpose.`);
      return { value: config.value };
    },
  });
  return { plugin, calls, values: () => calls.map(({ value }) => value) };
}
