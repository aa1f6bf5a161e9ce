import { z } from "zod";
import { pauseTrigger as pauseChanges, resumeTrigger as resumeChanges } from "../../intake/trigger-jobs.ts";
import { TriplineError } from "../../model/problem.ts";
import { triggerFields, triggerPath } from "../fields.ts";
import { requireTrigger } from "../find.ts";
import { type Context, defineOperation } from "../operation.ts";
import { kestraBackfill, kestraBackfillState, startKestraBackfill } from "../time/kestra.ts";
import { triggerStatus } from "./status.ts";
import { type TriggerView, trigger, triggerView } from "./view.ts";

const triggerName = z.object(triggerFields);

async function setPaused(name: z.output<typeof triggerName>, paused: boolean, context: Context): Promise<TriggerView> {
  const { service, caller } = context;
  const { flow, trigger } = await requireTrigger(service, name);
  const reference = { flow: flow.key, triggerId: trigger.id };
  if (!paused && (flow.disabled || trigger.disabled)) {
    throw new TriplineError("trigger.disabled", {
      kind: "conflict",
      problem: `${flow.disabled ? "The flow" : "The trigger"} is disabled in the flow's source, so it cannot be resumed.`,
      fix: "Remove `disabled: true` there.",
    });
  }
  await service.store.commitAll(
    paused ? pauseChanges(reference, `Paused by ${caller.name}.`) : resumeChanges(reference),
  );
  return triggerView(await triggerStatus(service, flow, trigger), context);
}

export const pauseTrigger = defineOperation({
  name: "triggers.pause",
  summary: "Stops a trigger from firing. Events that are pushed meanwhile are held.",
  route: "POST /triggers/{namespace}/{flowId}/{triggerId}/pause",
  role: "operator",
  input: triggerName,
  output: trigger,
  handle: (name, context) => setPaused(name, true, context),
});

export const resumeTrigger = defineOperation({
  name: "triggers.resume",
  summary: "Lets a paused trigger fire again, and starts the events that it held.",
  route: "POST /triggers/{namespace}/{flowId}/{triggerId}/resume",
  role: "operator",
  input: triggerName,
  output: trigger,
  handle: (name, context) => setPaused(name, false, context),
});

export const updateTrigger = defineOperation({
  name: "triggers.update",
  summary: "Kestra's way to pause or resume a trigger, or to start a backfill that also reruns what has succeeded.",
  route: "PUT /triggers",
  role: "operator",
  // Kestra's clients send back the whole trigger that they were given.
  input: z.looseObject({
    ...triggerFields,
    disabled: z.boolean().nullish().describe("True pauses, and false resumes."),
    backfill: kestraBackfill.nullish(),
  }),
  output: trigger.extend({ backfill: kestraBackfillState.optional() }),
  audit: { subject: triggerPath },

  async handle({ namespace, flowId, triggerId, disabled, backfill }, context) {
    const { service } = context;
    const name = { namespace, flowId, triggerId };
    const { flow, trigger } = await requireTrigger(service, name);
    if (!backfill && typeof disabled === "boolean") return setPaused(name, disabled, context);

    const view = await triggerView(await triggerStatus(service, flow, trigger), context);
    // The backfill might be refused after the other half had been done.
    if ((disabled ?? view.disabled) !== view.disabled) {
      throw new TriplineError("request.invalid", {
        problem: "One request cannot both change `disabled` and start a backfill.",
        fix: "Send one after the other.",
      });
    }
    return { ...view, backfill: backfill ? await startKestraBackfill(service, name, backfill) : undefined };
  },
});
