import { z } from "zod";
import { parseDate, parseEndDate } from "../model/dates.ts";
import { describeError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";

export const flowFields = {
  namespace: z.string().min(1).describe("The flow's namespace."),
  flowId: z.string().min(1).describe("The flow's id."),
};

export const triggerFields = { ...flowFields, triggerId: z.string().min(1).describe("The trigger's id.") };

/** As people write it. */
export function triggerPath({ namespace, flowId, triggerId }: Record<keyof typeof triggerFields, string>): string {
  return `${namespace}/${flowId}/${triggerId}`;
}

/** Of an execution or an event. Its shape also tells `/executions/{id}/restart` from a flow named "restart". */
export const recordId = z.string().regex(/^[0-9a-z]{21}$/, "An id is 21 small letters and digits");

/** A date or time that is read once its zone is known. The + of an offset arrives from a query as a space. */
export const localTime = z.string().overwrite((text) => text.replace(/(?<=T[\d:.]+) (?=\d\d:?\d\d$)/, "+"));

function timeFrom(parse: (text: string) => number): z.ZodPipe<z.ZodString, z.ZodTransform<number, string>> {
  return localTime.transform((text, context) => {
    try {
      return parse(text);
    } catch (error) {
      context.addIssue(describeError(error));
      return z.NEVER;
    }
  });
}

/** A date or time as people type it, in UTC unless it has an offset, as epoch milliseconds. */
export const startTime = timeFrom((text) => parseDate(text).time);
/** Likewise, but a bare date means the end of that day. */
export const endTime = timeFrom(parseEndDate);

export const instant = z.iso.datetime({ offset: true });

export function iso(time: number): string;
export function iso(time: number | null | undefined): string | undefined;
export function iso(time: number | null | undefined): string | undefined {
  return time === null || time === undefined ? undefined : new Date(time).toISOString();
}

/** Any JSON object. */
export const data = z.record(z.string(), z.unknown()) as unknown as z.ZodType<Data, Data>;

export const problem = z
  .object({
    code: z.string(),
    severity: z.enum(["error", "warning"]),
    at: z.object({ file: z.string(), line: z.int(), column: z.int() }).optional(),
    problem: z.string(),
    fix: z.string().optional(),
  })
  .meta({ id: "Problem" });
