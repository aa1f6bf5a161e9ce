import { z } from "zod";
import { data, instant } from "../fields.ts";
import type { Service } from "../service.ts";
import { backfill, backfillRequest, viewsOf } from "./backfill.ts";
import { requireSeries, type TriggerName } from "./series.ts";

export const kestraBackfill = z.object({
  start: backfillRequest.shape.start,
  end: backfillRequest.shape.end.nullable(),
  inputs: data.nullish(),
  labels: z.array(z.object({ key: z.string().nullish(), value: z.string().nullish() })).nullish(),
});

export const kestraBackfillState = z.object({ id: z.string(), start: instant, end: instant, paused: z.boolean() });

/** As in Kestra, it also runs the slots that have succeeded. Undefined if there is nothing to run. */
export async function startKestraBackfill(
  service: Service,
  name: TriggerName,
  { start, end, inputs, labels }: z.output<typeof kestraBackfill>,
): Promise<z.output<typeof kestraBackfillState> | undefined> {
  const request = backfillRequest.parse({
    start,
    end: end ?? undefined,
    inputs: inputs ?? undefined,
    labels: Object.fromEntries((labels ?? []).flatMap(({ key, value }) => (key ? [[key, value ?? ""]] : []))),
    rerun: true,
  });
  const { id } = await backfill(service, { ...name, ...request });
  const { results } = await viewsOf(service, await requireSeries(service, name));
  const started = results.find((view) => view.id === id);
  return started && { id: started.id, start: started.start, end: started.end, paused: false };
}
