import { z } from "zod";
import { dueThrough } from "../../calendar/timetable.ts";
import type { Flow } from "../../flow/compiled.ts";
import { loadFlowFile } from "../../flow/library/flow-file.ts";
import { InvalidFlow } from "../../flow/library/refusals.ts";
import { FlowScope, type Surroundings } from "../../flow/scope.ts";
import { isTimeTrigger, timetableOf } from "../../intake/cursors/series.ts";
import { searchSlots, type Timed, tryConditions } from "../../intake/cursors/slot-events.ts";
import { parseDate } from "../../model/dates.ts";
import { TriplineError } from "../../model/problem.ts";
import { suggestFrom } from "../../model/suggest.ts";
import { localTime, triggerFields } from "../fields.ts";
import type { Offline } from "../offline.ts";
import { defineOperation } from "../operation.ts";
import { type Firing, firing, firingOf, requireSeries } from "./series.ts";

export const MOST_FIRINGS = 10_000;

const forecast = z.object({
  triggerId: z.string(),
  inWords: z.string().describe("The schedule as a sentence."),
  timezone: z.string(),
  firings: z.array(firing).describe("Those at which the trigger's conditions hold."),
});

export type Forecast = z.output<typeof forecast>;

interface Question {
  after?: string;
  count: number;
}

export const nextFirings = defineOperation({
  name: "triggers.next",
  summary: "Says a time trigger's schedule in words, and lists its coming firings.",
  route: "GET /triggers/{namespace}/{flowId}/{triggerId}/next",
  role: "viewer",
  input: z.object({
    ...triggerFields,
    after: localTime.optional().describe("The present by default."),
    count: z.int().min(1).max(MOST_FIRINGS).default(5),
  }),
  output: forecast,
  async handle(input, { service }) {
    return forecastOf(service.surroundings, await requireSeries(service, input), input, service.host.clock.now());
  },
});

/** For the time triggers of a flow file, or for one of them. */
export async function forecastFile(
  { catalogue, host, surroundings }: Offline,
  file: string,
  question: Question & { trigger?: string },
): Promise<Forecast[]> {
  const { flow, problems } = loadFlowFile(file, { catalogue, limits: host.settings });
  if (!flow) throw new InvalidFlow(problems);
  const forecasts: Forecast[] = [];
  for (const trigger of chosenTriggers(flow, question.trigger)) {
    const timetable = timetableOf(trigger, await trigger.config.render(new FlowScope(flow, surroundings)));
    forecasts.push(await forecastOf(surroundings, { flow, trigger, timetable }, question, host.clock.now()));
  }
  return forecasts;
}

function chosenTriggers(flow: Flow, id: string | undefined): Flow["triggers"] {
  const timed = flow.triggers.filter(isTimeTrigger);
  const chosen = timed.filter((trigger) => id === undefined || trigger.id === id);
  if (chosen.length > 0) return chosen;
  const ids = timed.map((trigger) => trigger.id);
  throw new TriplineError("trigger.not-timed", {
    problem: `The flow ${flow.key} has no schedule or window trigger${id === undefined ? "" : ` "${id}"`}.`,
    fix: ids.length > 0 ? suggestFrom(id ?? "", ids) : "Add one, such as core.trigger.Schedule with a cron.",
  });
}

async function forecastOf(
  surroundings: Surroundings,
  timed: Timed,
  { after, count }: Question,
  now: number,
): Promise<Forecast> {
  const { timetable, trigger } = timed;
  const doneUntil = timetable.kind === "windows" && timetable.doneUntil;
  let time = dueThrough(timetable, after === undefined ? now : parseDate(after, timetable.zone.name).time);
  if (doneUntil) time = Math.max(time, timetable.slots.lastEndingBy(doneUntil));

  const firings: Firing[] = [];
  while (firings.length < count) {
    const found = await searchSlots(surroundings, timed, time, 1);
    if (!found?.holds) break;
    // Lets a condition that cannot be evaluated say so, since nothing would run then.
    await tryConditions(surroundings, timed, found.slot);
    firings.push(firingOf(timetable, found.slot));
    time = found.slot;
  }
  return { triggerId: trigger.id, inWords: timetable.inWords(), timezone: timetable.zone.name, firings };
}
