import { z } from "zod";
import type { Flow, Trigger } from "../../flow/compiled.ts";
import { MASK, maskValue } from "../../model/masking.ts";
import { hasRole } from "../../model/roles.ts";
import { allTriggerRows, findTrigger } from "../../store/queries/triggers.ts";
import { blankTrigger } from "../../store/rules/triggers.ts";
import type { TriggerRow } from "../../store/schema.ts";
import { fullType } from "../executions/view.ts";
import { instant, iso } from "../fields.ts";
import { compareText } from "../lists.ts";
import type { Context } from "../operation.ts";
import type { Service } from "../service.ts";
import { timeDetails } from "../time/health.ts";
import { pushKeyOf, pushUrl } from "./push-url.ts";

export const HEALTHS = ["OK", "FAILING", "PAUSED"] as const;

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

export interface TriggerStatus {
  flow: Flow;
  trigger: Trigger;
  row: TriggerRow;
  health: (typeof HEALTHS)[number];
  pausedBecause: string | undefined;
}

function statusOf(flow: Flow, trigger: Trigger, row: TriggerRow): TriggerStatus {
  const isDisabled = flow.disabled || trigger.disabled;
  const pausedBecause = isDisabled ? "Its flow's source says `disabled: true`." : (row.pausedBecause ?? undefined);
  const health = pausedBecause ? "PAUSED" : row.failingSince === null ? "OK" : "FAILING";
  return { flow, trigger, row, health, pausedBecause };
}

export async function triggerStatus({ store }: Service, flow: Flow, trigger: Trigger): Promise<TriggerStatus> {
  return statusOf(flow, trigger, await findTrigger(store.read, { flow: flow.key, triggerId: trigger.id }));
}

/** Of every current flow, in the order of their names. */
export async function triggerStatuses({ store, flows }: Service): Promise<TriggerStatus[]> {
  const rows = new Map((await allTriggerRows(store.read)).map((row) => [`${row.flow} ${row.triggerId}`, row]));
  return [...flows.all()]
    .sort((first, second) => compareText(first.key, second.key))
    .flatMap((flow) =>
      flow.triggers.map((trigger) => {
        const row = rows.get(`${flow.key} ${trigger.id}`) ?? blankTrigger({ flow: flow.key, triggerId: trigger.id });
        return statusOf(flow, trigger, row);
      }),
    );
}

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
