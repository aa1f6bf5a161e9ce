import { z } from "zod";
import { type BackfillPlan, planBackfill, progressOf, startBackfills } from "../../intake/cursors/backfill.ts";
import { amend, cursorOf } from "../../intake/cursors/orders.ts";
import type { Series } from "../../intake/cursors/series.ts";
import { TriplineError } from "../../model/problem.ts";
import { findTrigger } from "../../store/queries/triggers.ts";
import { type Backfill, isUnderWay } from "../../store/slots/cursor.ts";
import { data, instant, iso, localTime, triggerFields, triggerPath } from "../fields.ts";
import { type List, listOf, wholeList } from "../lists.ts";
import { defineOperation, type Operation, type Route } from "../operation.ts";
import type { Service } from "../service.ts";
import { firing, firingOf, nameOf, readRange, requireSeries, type TriggerName } from "./series.ts";

const MOST_AT_ONCE = 10_000;
const TRIGGER_PATH = "/triggers/{namespace}/{flowId}/{triggerId}";

export const backfillRequest = z.object({
  start: localTime.describe(
    "The first time, or window start, that it covers. In the trigger's zone without an offset.",
  ),
  end: localTime.optional().describe("The last, included. A bare date is its whole day. The present by default."),
  concurrency: z.int().min(1).max(MOST_AT_ONCE).default(1).describe("In place of the trigger's own limit."),
  rerun: z.boolean().default(false).describe("Also runs those that have succeeded."),
  downstream: z.boolean().default(false).describe("Also reruns the windows that depend on these."),
  dryRun: z.boolean().default(false).describe("Only counts and lists."),
  inputs: data.optional().describe("Laid over the trigger's inputs."),
  labels: z.record(z.string(), z.string()).optional().describe("Added to each execution."),
});

const planned = z.object({
  ...triggerFields,
  id: z.string().optional().describe("Of the backfill. Absent for a dry run, and when there is nothing to run."),
  count: z.int().describe("How many will run."),
  succeeded: z.int().describe("Left out because they have succeeded."),
  underWay: z.int().describe("Left out because they are running or waiting. A rerun repeats the running ones."),
  filtered: z.int().describe("Left out by the trigger's conditions, among the first 10,000."),
  slots: z.array(firing).optional().describe("For a dry run, the first 10,000 that would run."),
});

const outcome = planned.extend({ message: z.string(), downstream: z.array(planned) });

const backfillView = z
  .object({
    id: z.string(),
    status: z.enum(["RUNNING", "PAUSED", "FINISHED", "CANCELLED"]),
    start: instant,
    end: instant,
    concurrency: z.int(),
    total: z.int(),
    done: z.int().describe("Those that have ended, the failed ones included."),
    failed: z.int(),
    running: z.int(),
    waiting: z.int().describe("For a dependency or a retry."),
    stalled: z.string().optional().describe("Why the trigger can start nothing now."),
    createdAt: instant,
    endedAt: instant.optional(),
  })
  .meta({ id: "Backfill" });

export type BackfillView = z.output<typeof backfillView>;

export const startBackfill = defineOperation({
  name: "backfills.start",
  summary: "Runs a schedule's past times or a trigger's past windows. By default only those that have not succeeded.",
  route: `POST ${TRIGGER_PATH}/backfill`,
  role: "operator",
  input: backfillRequest.extend(triggerFields),
  output: outcome,
  audit: {
    subject: ({ start, end = "the present", dryRun, ...name }) =>
      dryRun ? undefined : `${triggerPath(name)} from ${start} to ${end}`,
  },
  handle: (input, { service }) => backfill(service, input),
});

export const listBackfills = defineOperation({
  name: "backfills.list",
  summary: "Gives the progress of a trigger's backfills: those under way and the last five that ended, newest first.",
  route: `GET ${TRIGGER_PATH}/backfill`,
  role: "viewer",
  input: z.object(triggerFields),
  output: listOf(backfillView),
  handle: async (input, { service }) => viewsOf(service, await requireSeries(service, input)),
});

// Kestra's clients send the whole trigger, with keys of no use here.
const steerInput = z.looseObject({
  ...triggerFields,
  backfillId: z.string().optional().describe("All that are under way by default."),
});
type Steer<Verb extends string> = Operation<
  typeof steerInput,
  typeof listBackfills.output,
  "json",
  `backfills.${Verb}`,
  `POST ${typeof TRIGGER_PATH}/backfill/${Verb}`
>;

function steering<Verb extends string>(
  verb: Verb,
  status: "RUNNING" | "PAUSED" | "CANCELLED",
  { summary, alias }: { summary: string; alias: Route },
): Steer<Verb> {
  return {
    name: `backfills.${verb}`,
    summary,
    route: `POST ${TRIGGER_PATH}/backfill/${verb}`,
    aliases: [alias],
    role: "operator",
    input: steerInput,
    output: listBackfills.output,
    async handle(input, { service }) {
      const series = await requireSeries(service, input);
      const { backfills } = await cursorOf(service, series);
      const chosen = backfills.filter((each) => isUnderWay(each) && (input.backfillId ?? each.id) === each.id);
      if (chosen.length === 0) {
        const problem = `The trigger has no backfill ${input.backfillId ? `${input.backfillId} ` : ""}under way.`;
        throw new TriplineError("backfill.not-found", { kind: "not-found", problem });
      }
      await service.store.commitAll(
        chosen.map(({ id }) => amend(service, series, { action: "steer", backfillId: id, status })),
      );
      return viewsOf(service, series);
    },
  };
}

export const pauseBackfill = steering("pause", "PAUSED", {
  summary: "Has a backfill start nothing more until it is resumed.",
  alias: "PUT /triggers/backfill/pause",
});

export const resumeBackfill = steering("resume", "RUNNING", {
  summary: "Lets a paused backfill go on.",
  alias: "PUT /triggers/backfill/unpause",
});

export const cancelBackfill = steering("cancel", "CANCELLED", {
  summary: "Ends a backfill. What is running finishes.",
  alias: "POST /triggers/backfill/delete",
});

export async function backfill(
  service: Service,
  input: TriggerName & z.output<typeof backfillRequest>,
): Promise<z.output<typeof outcome>> {
  const series = await requireSeries(service, input);
  const now = service.host.clock.now();
  const request = { ...input, range: readRange(series.timetable, input, { from: now, to: now }) };
  const plans = await planBackfill(service, series, request);
  const own = plans[0] as BackfillPlan;

  const starts = !input.dryRun && (own.slots.length > 0 || own.total > own.filtered || (own.rerun && own.underWay > 0));
  const stalled = starts ? await whyStalled(service, series) : undefined;
  if (stalled)
    throw new TriplineError("backfill.stalled", { kind: "conflict", problem: stalled, fix: "Mend that first." });
  const started = starts ? await startBackfills(service, plans, request) : [];

  const describe = (plan: BackfillPlan, index: number): z.output<typeof planned> => ({
    ...nameOf(plan.series),
    id: started[index]?.id,
    count: plan.total - plan.filtered,
    succeeded: plan.succeeded,
    underWay: plan.underWay,
    filtered: plan.filtered,
    slots: input.dryRun ? plan.slots.map((slot) => firingOf(plan.series.timetable, slot)) : undefined,
  });
  return { ...describe(own, 0), message: inWords(own, input.dryRun), downstream: plans.map(describe).slice(1) };
}

export async function viewsOf(service: Service, series: Series): Promise<List<BackfillView>> {
  const { backfills } = await cursorOf(service, series);
  const stalled = await whyStalled(service, series);
  const { zone } = series.timetable;
  const view = async (each: Backfill): Promise<BackfillView> => ({
    id: each.id,
    status: each.status,
    start: zone.format(each.range.from),
    end: zone.format(each.range.to),
    concurrency: each.concurrency,
    ...(await progressOf(service, series, each)),
    stalled: isUnderWay(each) ? stalled : undefined,
    createdAt: iso(each.createdAt),
    endedAt: iso(each.endedAt),
  });
  return wholeList(await Promise.all(backfills.toReversed().map(view)));
}

async function whyStalled({ store }: Service, { flow, trigger }: Series): Promise<string | undefined> {
  if (flow.disabled || trigger.disabled) return `The ${flow.disabled ? "flow" : "trigger"} is disabled.`;
  const { pausedBecause, failingSince, lastError } = await findTrigger(store.read, {
    flow: flow.key,
    triggerId: trigger.id,
  });
  if (pausedBecause !== null) return `The trigger is paused. ${pausedBecause}`;
  return failingSince === null ? undefined : `The trigger is failing. ${lastError}`;
}

function inWords({ series, total, filtered, succeeded, underWay, rerun }: BackfillPlan, dryRun: boolean): string {
  const count = total - filtered;
  const noun = (series.timetable.kind === "windows" ? "window" : "time") + (count === 1 ? "" : "s");
  const leftOut = Object.entries({
    "already succeeded": succeeded,
    "already under way": underWay,
    "left out by the conditions": filtered,
  }).flatMap(([why, number]) => (number > 0 ? [`${number} ${why}`] : []));

  const head = count === 0 ? "Nothing to run" : `${count} ${noun} ${dryRun ? "would" : "will"} run`;
  const hint = count === 0 && succeeded > 0 && !rerun ? " Ask for a rerun to run them again." : "";
  return `${head}${leftOut.length > 0 ? ` (${leftOut.join(", ")})` : ""}.${hint}`;
}
