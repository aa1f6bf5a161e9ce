import { z } from "zod";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import { type Data, isData } from "../../model/value.ts";
import { defineControl } from "../../plugin/control.ts";
import { childTask, deferred, duration, fixed, inputForm } from "../../plugin/fields.ts";
import { taskList } from "./branches.ts";

const STATE_WHEN_TIME_IS_UP = {
  RESUME: "SUCCESS",
  WARN: "WARNING",
  FAIL: "FAILED",
  CANCEL: "CANCELLED",
} satisfies Record<string, FinalState>;

export const pause = defineControl({
  type: "core.flow.Pause",
  summary: "Holds the execution as PAUSED until someone resumes it or the time is up. Reaching `timeout` fails it.",
  config: z.strictObject({
    pauseDuration: deferred(duration()).optional().describe("How long to wait. Without it, until resumed."),
    behavior: fixed(z.enum(["RESUME", "WARN", "FAIL", "CANCEL"]))
      .default("RESUME")
      .describe("What happens when `pauseDuration` has passed."),
    onResume: inputForm().optional().describe("Inputs to ask of whoever resumes it."),
    onPause: childTask().optional().describe("Runs first, for example to tell someone."),
    tasks: taskList("Run after the pause.").default([]),
  }),
  output: z.object({
    onResume: z.record(z.string(), z.unknown()).optional().describe("The values that were given."),
    resumed: z
      .object({ by: z.string().optional(), on: z.string(), to: z.string() })
      .describe("Who ended the pause, and when."),
  }),
  examples: [
    {
      title: "Wait a day for approval",
      config: {
        pauseDuration: "P1D",
        behavior: "CANCEL",
        onResume: [{ id: "approved", type: "BOOL", defaults: true }],
      },
    },
  ],
  container: true,
  onRestart: { forget: ["until", "unanswered"] },
  resumeForm: ({ onResume }) => onResume,

  async run({ config, host, exit, log, once, run, setOutputs, wait }) {
    const told = await run(config.onPause ? [config.onPause] : []);
    if (!succeeded(told)) return { state: told };

    const { pauseDuration, onResume } = config;
    const until = pauseDuration && (await once("until", async () => host.clock.now() + (await pauseDuration())));
    const answer = (await wait("resume", { until, resumable: true })) as Data | undefined;
    const reached = answer ? "SUCCESS" : STATE_WHEN_TIME_IS_UP[config.behavior];
    const unanswered = async (): Promise<Data> => {
      if (reached !== "SUCCESS") log(reached === "FAILED" ? "ERROR" : "WARN", "Nobody resumed the execution in time.");
      const defaults = succeeded(reached) ? await onResume?.resolve({}) : undefined;
      return { onResume: defaults, resumed: { on: new Date(host.clock.now()).toISOString(), to: reached } };
    };
    const outputs = answer ?? (await once("unanswered", unanswered));
    setOutputs({ ...outputs, onResume: isData(outputs.onResume) ? onResume?.open(outputs.onResume) : undefined });

    if (reached === "CANCELLED") exit(reached);
    const state = worst(told, reached);
    return { state: succeeded(state) ? worst(state, await run(config.tasks)) : state };
  },
});
