import { z } from "zod";
import { parseDate, parseEndDate } from "../../model/dates.ts";
import { LOG_LEVELS } from "../../model/log.ts";
import { STATES } from "../../model/states.ts";
import type { HistoryRange } from "../../plugin/ports.ts";
import { defineTask } from "../../plugin/task.ts";

const range = z.strictObject({
  endDate: z.string().describe("Only what is no later than this. A bare date includes that day."),
  startDate: z.string().optional().describe("Only what is no earlier than this."),
  namespace: z.string().optional().describe("Only this namespace and those below it. All of them by default."),
  flowId: z.string().optional().describe("Only flows with this id."),
});

function rangeOf({ startDate, endDate, namespace, flowId }: z.output<typeof range>): HistoryRange {
  return { start: startDate ? parseDate(startDate).time : 0, end: parseEndDate(endDate), namespace, flowId };
}

const monthAgo = "{{ now() | dateAdd(-1, 'MONTHS') }}";

export const purgeExecutions = defineTask({
  type: "core.execution.PurgeExecutions",
  summary: "Removes executions that started in a range of time and have ended, sooner than `--retention` would.",
  config: range.extend({
    states: z.array(z.enum(STATES)).optional().describe("Only those that ended in one of these."),
    purgeExecution: z.boolean().default(true).describe("Removes the executions themselves, and with them their logs."),
    purgeLog: z.boolean().default(true).describe("Removes their logs."),
    purgeStorage: z.boolean().default(true).describe("Removes their files."),
    purgeMetric: z.boolean().default(true).describe("Has no effect: no metrics are kept for an execution."),
  }),
  output: z.object({
    executionsCount: z.int().describe("Executions removed."),
    logsCount: z.int().describe("Log lines removed."),
    storagesCount: z.int().describe("Executions whose files were cleared."),
    metricsCount: z.int().describe("Always 0."),
  }),
  examples: [{ title: "Drop last month's successes", config: { endDate: monthAgo, states: ["SUCCESS"] } }],

  async run({ config, history }) {
    const { states, purgeExecution: executions, purgeLog: logs, purgeStorage: files } = config;
    const counts = await history.purgeExecutions({ ...rangeOf(config), states }, { executions, logs, files });
    return { executionsCount: counts.executions, logsCount: counts.logs, storagesCount: counts.files, metricsCount: 0 };
  },
});

export const purgeLogs = defineTask({
  type: "core.log.PurgeLogs",
  summary: "Removes the log lines that ended executions wrote in a range of time.",
  config: range.extend({ logLevels: z.array(z.enum(LOG_LEVELS)).optional().describe("Only lines of these levels.") }),
  output: z.object({ count: z.int().describe("Lines removed.") }),
  examples: [{ title: "Drop old debugging lines", config: { endDate: monthAgo, logLevels: ["TRACE", "DEBUG"] } }],

  run: async ({ config, history }) => ({ count: await history.purgeLogs(rangeOf(config), config.logLevels) }),
});
