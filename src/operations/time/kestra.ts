import { z } from "zod";
import { pauseTrigger, resumeTrigger } from "../../intake/trigger-jobs.ts";
import { findTrigger } from "../../store/queries/triggers.ts";
import { data, instant, triggerFields } from "../fields.ts";
import { requireTrigger } from "../find.ts";
import { defineOperation } from "../operation.ts";
import { backfill, backfillRequest, viewsOf } from "./backfill.ts";
import { requireSeries } from "./series.ts";

const kestraBackfill = z.object({
  start: backfillRequest.shape.start,
  end: backfillRequest.shape.end.nullable(),
  inputs: data.nullish(),
  // Kestra's own form sends one blank label when none was filled in.
  labels: z.array(z.object({ key: z.string().nullish(), value: z.string().nullish() })).nullish(),
});

export const updateTrigger = defineOperation({
  name: "triggers.update",
  summary: "Kestra's way to pause or resume a trigger, or to start a backfill that also reruns what has succeeded.",
  route: "PUT /triggers",
  role: "operator",
  input: z.object({ ...triggerFields, disabled: z.boolean().nullish(), backfill: kestraBackfill.nullish() }),
  output: z.object({
    ...triggerFields,
    disabled: z.boolean(),
    backfill: z.object({ id: z.string(), start: instant, end: instant, paused: z.boolean() }).optional(),
  }),
  audit: { subject: ({ namespace, flowId, triggerId }) => `${namespace}/${flowId}/${triggerId}` },

  async handle({ disabled, backfill: asked, ...name }, { service, caller }) {
    const { flow, trigger } = await requireTrigger(service, name);
    const ref = { flow: flow.key, triggerId: trigger.id };
    if (disabled === true) await service.store.commitAll(pauseTrigger(ref, `${caller.name} paused it.`));
    if (disabled === false) await service.store.commitAll(resumeTrigger(ref));
    const state = { ...name, disabled: (await findTrigger(service.store.read, ref)).pausedBecause !== null };
    if (!asked) return state;

    const labels = Object.fromEntries(
      asked.labels?.flatMap(({ key, value }) => (key ? [[key, value ?? ""]] : [])) ?? [],
    );
    const request = { start: asked.start, end: asked.end ?? undefined, inputs: asked.inputs ?? undefined, labels };
    const { id } = await backfill(service, { ...name, ...backfillRequest.parse({ ...request, rerun: true }) });
    const { results } = await viewsOf(service, await requireSeries(service, name));
    const started = results.find((view) => view.id === id);
    return { ...state, backfill: started && { id: started.id, start: started.start, end: started.end, paused: false } };
  },
});
