import { z } from "zod";
import type { RetryPolicy } from "../model/execution.ts";
import { duration, fixed } from "./fields.ts";

const limits = {
  maxAttempts: z.int().min(1).optional().describe("Most tries in all, counting the first. No limit by default."),
  maxDuration: duration().optional().describe("No retry starts later than this after the first try began."),
  warningOnRetry: z.boolean().default(false).describe("A success that needed a retry ends as WARNING."),
  behavior: z
    .enum(["RETRY_FAILED_TASK", "CREATE_NEW_EXECUTION"])
    .default("RETRY_FAILED_TASK")
    .describe("Whether the failed task runs again, or the whole flow as a new execution."),
};

const written = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("constant").describe("Always the same wait."),
    interval: duration().describe("The wait before each retry."),
    ...limits,
  }),
  z.strictObject({
    type: z.literal("exponential").describe("Each wait is longer than the last."),
    interval: duration().describe("The first wait."),
    maxInterval: duration().describe("The longest wait."),
    delayFactor: z.number().min(1).default(2).describe("Each wait is the last one times this."),
    ...limits,
  }),
  z.strictObject({
    type: z.literal("random").describe("A wait drawn anew each time."),
    minInterval: duration().describe("The shortest wait."),
    maxInterval: duration().describe("The longest wait."),
    ...limits,
  }),
]);

/** The `retry` of a task or a flow, and of anything else that is tried again. */
export const retryPolicy: z.ZodType<RetryPolicy> = fixed(
  written.transform((given, context): RetryPolicy => {
    const policy = given.type === "random" ? withInterval(given) : given;
    for (const key of ["maxInterval", "maxDuration"] as const) {
      if (((policy as RetryPolicy)[key] ?? Infinity) >= policy.interval) continue;
      const message = `It is shorter than the first wait. Raise ${key} or shorten the wait.`;
      context.addIssue({ code: "custom", path: [key], message });
    }
    return policy;
  }),
);

function withInterval<T extends { minInterval: number }>({
  minInterval,
  ...rest
}: T): Omit<T, "minInterval"> & { interval: number } {
  return { ...rest, interval: minInterval };
}
