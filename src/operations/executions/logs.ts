import { z } from "zod";
import { splitFlowKey } from "../../model/execution.ts";
import { isAtLeast, LOG_LEVELS, type LogLine } from "../../model/log.ts";
import type { Masker } from "../../model/masking.ts";
import { readLog, wholeLog } from "../../store/queries/executions.ts";
import type { ExecutionRow } from "../../store/schema.ts";
import { iso } from "../fields.ts";
import { requireExecution } from "../find.ts";
import { looks } from "../following.ts";
import { defineOperation } from "../operation.ts";
import { executionId, type LogEntry, logEntry } from "./shapes.ts";

const logFilter = z.object({
  ...executionId,
  minLevel: z.enum(LOG_LEVELS).default("TRACE").describe("The lowest level to give."),
  taskId: z.string().optional().describe("Only this task's lines."),
  taskRunId: z.string().optional().describe("Only this task run's lines."),
  q: z.string().optional().describe("Only lines with this text, in any letter case."),
});

function entryOf(row: ExecutionRow, line: LogLine, filter: z.output<typeof logFilter>, { mask }: Masker): LogEntry[] {
  const { time, level, taskId, taskRunId, attempt } = line;
  const isWanted = taskId === (filter.taskId ?? taskId) && taskRunId === (filter.taskRunId ?? taskRunId);
  if (!isWanted || !isAtLeast(level, filter.minLevel)) return [];
  const message = mask(line.message);
  if (filter.q && !message.toLowerCase().includes(filter.q.toLowerCase())) return [];
  const source = { ...splitFlowKey(row.flow), executionId: row.id, taskId, taskRunId, attemptNumber: attempt };
  return [{ timestamp: iso(time), level, message, ...source }];
}

export const getLogs = defineOperation({
  name: "logs.get",
  summary: "Gives an execution's log so far.",
  route: "GET /logs/{id}",
  role: "viewer",
  input: logFilter,
  output: z.array(logEntry),

  async handle(filter, context) {
    const row = await requireExecution(context.service, filter.id);
    const entries: LogEntry[] = [];
    for await (const line of wholeLog(context.service.store.read, row.id))
      entries.push(...entryOf(row, line, filter, context));
    return entries;
  },
});

export const followLogs = defineOperation({
  name: "logs.follow",
  summary: "Gives an execution's log in batches as it grows, until the execution has ended.",
  route: "GET /logs/{id}/follow",
  role: "viewer",
  input: logFilter.extend({
    after: z.int().min(0).default(0).describe("The `next` of the last batch, to go on after a broken connection."),
  }),
  output: z.object({
    lines: z.array(logEntry),
    next: z.int(),
    ended: z.boolean().describe("True in the last batch."),
  }),
  answer: "events",

  async *handle({ after, ...filter }, context) {
    const { service, signal } = context;
    let next = after;
    let hasAnswered = false;
    for await (const _look of looks(signal)) {
      // Asked before the log is read, since the last lines are stored together with the end.
      const row = await requireExecution(service, filter.id);
      for (;;) {
        const page = await readLog(service.store.read, row.id, next);
        if (page.next === next || signal.aborted) break;
        next = page.next;
        hasAnswered = true;
        yield { lines: page.lines.flatMap((line) => entryOf(row, line, filter, context)), next, ended: false };
      }
      const ended = row.endedAt !== null && !signal.aborted;
      if (ended || !hasAnswered) yield { lines: [], next, ended };
      if (ended) return;
      hasAnswered = true;
    }
  },
});
