import { z } from "zod";
import { MASK, maskValue } from "../../model/masking.ts";
import { hasRole } from "../../model/roles.ts";
import { fullType } from "../executions/view.ts";
import { instant, iso } from "../fields.ts";
import type { Context } from "../operation.ts";
import { timeDetails } from "../time/health.ts";
import { pushKeyOf, pushUrl } from "./push-url.ts";
import { HEALTHS, type NamedTrigger, type TriggerStatus, triggerStatuses } from "./status.ts";

export const trigger = z
  .object({
    namespace: z.string(),
    flowId: z.string(),
    triggerId: z.string(),
    id: z.string().describe("The same as triggerId."),
    type: z.string(),
    description: z.string().optional(),
    health: z.enum(HEALTHS),
    disabled: z.boolean().describe("Kestra's name for a health of PAUSED."),
    disabledInSource: z.boolean().describe("Paused by `disabled: true`, which a resume cannot undo."),
    pausedBecause: z.string().optional(),
    failingSince: instant.optional(),
    lastSuccess: instant.optional(),
    lastError: z.string().optional(),
    lastErrorAt: instant.optional(),
    warning: z.string().optional(),
    lastEventAt: instant.optional(),
    next: instant.optional().describe("When it next fires or polls."),
    lag: z.number().optional().describe("How much waits at its source."),
    webhookUrl: z.string().optional().describe("Its key is masked for a viewer, and when it is a secret."),
    timezone: z.string().optional().describe("The zone that a time trigger follows."),
    timetable: z.boolean().describe("Whether the clock is its source, so that it can be backfilled."),
  })
  .meta({ id: "Trigger" });

export type TriggerView = z.output<typeof trigger>;

export async function triggerView(status: TriggerStatus, context: Context): Promise<TriggerView> {
  const { flow, trigger, row, health } = status;
  const key = await pushKeyOf(context.service, flow, trigger);
  const { timezone, warning = row.warning } = await timeDetails(context.service, status);
  const keyMasker = hasRole(context.caller, "operator") ? context : { mask: () => MASK };
  return {
    namespace: flow.namespace,
    flowId: flow.id,
    triggerId: trigger.id,
    id: trigger.id,
    type: fullType(trigger.definition.type),
    description: maskValue(trigger.description, context),
    health,
    disabled: health === "PAUSED",
    disabledInSource: flow.disabled || trigger.disabled,
    pausedBecause: maskValue(status.pausedBecause, context),
    failingSince: iso(row.failingSince),
    lastSuccess: iso(row.lastSuccess),
    lastError: maskValue(row.lastError ?? undefined, context),
    lastErrorAt: iso(row.lastErrorAt),
    warning: maskValue(row.missing ?? warning ?? undefined, context),
    lastEventAt: iso(row.lastEventAt),
    next: health === "PAUSED" ? undefined : iso(row.next),
    lag: row.lag ?? undefined,
    webhookUrl: key && pushUrl(context.origin, flow, key, keyMasker),
    timezone,
    timetable: trigger.definition.timetable !== undefined,
  };
}

export async function triggerViews(triggers: NamedTrigger[], context: Context): Promise<TriggerView[]> {
  const statuses = await triggerStatuses(context.service, triggers);
  return Promise.all(statuses.map((status) => triggerView(status, context)));
}
