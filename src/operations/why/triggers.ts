import { z } from "zod";
import { bindTrigger } from "../../intake/bound-trigger.ts";
import { describeError } from "../../model/problem.ts";
import type { Explanation } from "../../plugin/trigger.ts";
import { eventsMentioning } from "../../store/queries/why.ts";
import { triggerFields } from "../fields.ts";
import type { Service } from "../service.ts";
import { HEALTHS, type TriggerStatus, triggerStatuses } from "../triggers/status.ts";

export const verdict = z.object({
  ...triggerFields,
  health: z.enum(HEALTHS),
  covered: z.boolean().describe("Whether the address passes the trigger's bucket and filters."),
  pending: z.boolean().describe("Whether the trigger has yet to deal with what is there now."),
  reason: z.string(),
});

type Verdict = z.output<typeof verdict>;

/** Holds an address against every trigger that can speak of addresses. */
export async function askTriggers(
  service: Service,
  address: string,
  mostEvents: number,
): Promise<{ verdicts: Verdict[]; mentioning: string[] }> {
  const explaining = service.flows
    .all()
    .flatMap((flow) =>
      flow.triggers.filter(({ definition }) => definition.explain).map((trigger) => ({ flow, trigger })),
    );
  const statuses = await triggerStatuses(service, explaining);
  const mentioning: string[] = [];
  const verdicts = await Promise.all(
    statuses.map(async (status): Promise<Verdict> => {
      const { flow, trigger, health } = status;
      const { covered, pending = false, reason, mention } = await explanationOf(service, status, address);
      if (mention) {
        const ref = { flow: flow.key, triggerId: trigger.id };
        mentioning.push(...(await eventsMentioning(service.store.read, ref, mention, mostEvents)));
      }
      const isSaid = status.row.lastError !== null && health === "FAILING" && reason.includes(status.row.lastError);
      const obstacle = pending && !isSaid && obstacleOf(status);
      const name = { namespace: flow.namespace, flowId: flow.id, triggerId: trigger.id };
      return { ...name, health, covered, pending, reason: obstacle ? `${reason} But ${obstacle}` : reason };
    }),
  );
  return { verdicts: verdicts.sort((first, second) => Number(second.covered) - Number(first.covered)), mentioning };
}

async function explanationOf(
  service: Service,
  { flow, trigger }: TriggerStatus,
  address: string,
): Promise<Explanation> {
  try {
    const { context } = await bindTrigger(service, flow, trigger);
    return (await trigger.definition.explain?.(context, address)) ?? { covered: false, reason: "" };
  } catch (error) {
    return { covered: false, reason: `Its settings cannot be read: ${describeError(error)}` };
  }
}

function obstacleOf({ health, pausedBecause, row }: TriggerStatus): string | undefined {
  if (health === "PAUSED") return `the trigger is paused. ${pausedBecause}`;
  if (health === "FAILING") return `the trigger is failing. ${row.lastError}`;
  return row.warning ? `the trigger warns: ${row.warning}` : undefined;
}
