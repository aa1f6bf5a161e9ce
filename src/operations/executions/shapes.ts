// An execution as Kestra's API gives it, with a few more fields.
import { z } from "zod";
import { LOG_LEVELS } from "../../model/log.ts";
import { STATES } from "../../model/states.ts";
import { data, instant, recordId } from "../fields.ts";

export const executionId = { id: recordId.describe("The execution's id.") };

export const state = z.enum(STATES);

const progress = z
  .object({
    current: state,
    histories: z.array(z.object({ state, date: instant })),
    startDate: instant,
    endDate: instant.optional(),
    duration: z.string().describe("ISO 8601, such as PT1.5S. While it runs, the time so far."),
  })
  .meta({ id: "State" });

export const labelList = z.array(z.object({ key: z.string(), value: z.string() }));

const taskRun = z
  .object({
    id: z.string(),
    executionId: z.string(),
    namespace: z.string(),
    flowId: z.string(),
    taskId: z.string(),
    parentTaskRunId: z.string().optional(),
    value: z.string().optional(),
    iteration: z.int().optional(),
    attempts: z.array(z.object({ state: progress, error: z.string().optional() })).describe("The latest 100."),
    attemptCount: z.int().describe("How many there have been in all."),
    retryDate: instant.optional().describe("When the next attempt is due."),
    outputs: data.optional(),
    state: progress,
  })
  .meta({ id: "TaskRun" });

export const execution = z
  .object({
    id: z.string(),
    tenantId: z.literal("main"),
    namespace: z.string(),
    flowId: z.string(),
    flowRevision: z.int(),
    state: progress,
    labels: labelList,
    trigger: z.object({ id: z.string(), type: z.string(), variables: data.optional() }).optional(),
    eventId: z.string().optional(),
    startedBy: z.string().optional().describe("The person or token, for a manual run or a replay."),
    originalId: z.string().describe("The execution that this one replays or retries, or else its own id."),
    parentId: z.string().optional().describe("The execution that started it as a subflow."),
    inputs: data.optional(),
    outputs: data.optional(),
    taskRunList: z.array(taskRun).optional(),
    url: z.string().describe("Its page in the web UI."),
  })
  .meta({ id: "Execution" });

export const logEntry = z
  .object({
    timestamp: instant,
    level: z.enum(LOG_LEVELS),
    message: z.string(),
    namespace: z.string(),
    flowId: z.string(),
    executionId: z.string(),
    taskId: z.string().optional(),
    taskRunId: z.string().optional(),
    attemptNumber: z.int().optional(),
  })
  .meta({ id: "LogEntry" });

export type Progress = z.output<typeof progress>;
export type TaskRunView = z.output<typeof taskRun>;
export type ExecutionView = z.output<typeof execution>;
export type LogEntry = z.output<typeof logEntry>;
