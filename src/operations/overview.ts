import { z } from "zod";
import { type FlowKey, flowKey } from "../model/execution.ts";
import { firstIdAt } from "../model/ids.ts";
import { TriplineError } from "../model/problem.ts";
import { FINAL_STATES, LIVE_STATES } from "../model/states.ts";
import { executionSearch } from "../store/queries/history.ts";
import { readTallies, type Tally } from "../store/queries/overview.ts";
import { COUNT_CAP, search } from "../store/queries/search.ts";
import { soonestTriggers } from "../store/queries/triggers.ts";
import { HOUR, MINUTE } from "../store/tallies.ts";
import { readBacklog } from "./backlog.ts";
import { briefViews } from "./executions/search.ts";
import { execution } from "./executions/shapes.ts";
import { instant, iso } from "./fields.ts";
import { countBroken } from "./flows/view.ts";
import { NO_END } from "./history.ts";
import { defineOperation } from "./operation.ts";
import type { Service } from "./service.ts";
import { HEALTHS, type TriggerHealth, triggerHealths, triggerStatuses } from "./triggers/status.ts";
import { trigger, triggerViews } from "./triggers/view.ts";

const LISTED = 10;

/** Each range is `buckets` bars, and a bar is `width` of the store's tallies of `span`. */
const RANGES = {
  "1h": { span: MINUTE, width: 1, buckets: 60 },
  "6h": { span: MINUTE, width: 5, buckets: 72 },
  "24h": { span: HOUR, width: 1, buckets: 24 },
  "7d": { span: HOUR, width: 6, buckets: 28 },
  "30d": { span: HOUR, width: 24, buckets: 30 },
};

const ended = z.object({
  counts: z.partialRecord(z.enum(FINAL_STATES), z.int()).describe("Executions that ended, by state."),
  meanMs: z.number().optional().describe("Their mean time from being created to ending."),
});

function sumOf(tallies: Tally[]): z.output<typeof ended> {
  const counts: z.output<typeof ended>["counts"] = {};
  let all = 0;
  let milliseconds = 0;
  for (const tally of tallies) {
    counts[tally.state] = (counts[tally.state] ?? 0) + tally.count;
    all += tally.count;
    milliseconds += tally.milliseconds;
  }
  return { counts, meanMs: all > 0 ? Math.round(milliseconds / all) : undefined };
}

const runsOverTime = z.object({
  stepMs: z.int(),
  buckets: z.array(ended.extend({ start: instant })).describe("Oldest first. The last is still filling."),
  totals: ended,
});

async function runsIn(
  { store, host }: Service,
  range: keyof typeof RANGES,
  flow?: FlowKey,
): Promise<z.output<typeof runsOverTime>> {
  const { span, width, buckets } = RANGES[range];
  const stepMs = span * width;
  const from = (Math.floor(host.clock.now() / stepMs) - buckets + 1) * stepMs;
  const starts = Array.from({ length: buckets * width }, (_, index) => from + index * span);
  const tallies = await readTallies(store.read, span, starts, flow);
  const bars = Array.from({ length: buckets }, (): Tally[] => []);
  for (const tally of tallies) bars[Math.floor((tally.start - from) / stepMs)]?.push(tally);
  return {
    stepMs,
    buckets: bars.map((bar, index) => ({ start: iso(from + index * stepMs), ...sumOf(bar) })),
    totals: sumOf(tallies),
  };
}

/** The store cannot tell schedules from polls, or from what was removed or disabled, so more are read until enough are. */
async function firingNext(service: Service, only?: FlowKey): Promise<TriggerHealth[]> {
  for (let count = 10 * LISTED; ; count *= 10) {
    const soonest = await soonestTriggers(service.store.read, count, only);
    const timed = soonest.flatMap(({ flow: key, triggerId }) => {
      const flow = service.flows.current(key);
      const trigger = flow?.triggers.find(({ id }) => id === triggerId);
      return flow && trigger?.definition.timetable ? [{ flow, trigger }] : [];
    });
    const firing = (await triggerStatuses(service, timed)).filter(({ health }) => health !== "PAUSED");
    if (firing.length >= LISTED || soonest.length < count) return firing.slice(0, LISTED);
  }
}

export const getOverview = defineOperation({
  name: "overview.get",
  summary: "Sums up runs over time, failures, the backlog and what fires next: of all flows, or of one.",
  route: "GET /overview",
  role: "viewer",
  input: z.object({
    range: z
      .enum(Object.keys(RANGES) as (keyof typeof RANGES)[])
      .default("24h")
      .describe("How far back."),
    namespace: z.string().optional().describe("With flowId, narrows it to one flow."),
    flowId: z.string().optional().describe("With namespace, narrows it to one flow."),
  }),
  output: runsOverTime.extend({
    live: z
      .record(z.enum(LIVE_STATES), z.int())
      .describe(`By state. A count above ${COUNT_CAP} means "more than that".`),
    oldestWaiting: instant
      .optional()
      .describe("When the oldest execution that waits for a worker or a limit was made."),
    recentFailures: z.array(execution),
    triggers: z.record(z.enum(HEALTHS), z.int()),
    failingTriggers: z.array(trigger),
    nextFirings: z.array(trigger).describe("Schedules and windows, soonest first."),
    flows: z.int(),
    brokenFlows: z.int().describe("Files and stored flows that have errors."),
  }),

  async handle({ range, namespace, flowId }, context) {
    const { service } = context;
    if ((namespace === undefined) !== (flowId === undefined)) {
      throw new TriplineError("request.invalid", {
        problem: "namespace and flowId go together.",
        fix: "Give both or neither.",
      });
    }
    const key = namespace && flowId ? flowKey(namespace, flowId) : undefined;
    const flows = service.flows.all().filter((flow) => flow.key === (key ?? flow.key));
    const [runs, { live, oldest }, healths] = await Promise.all([
      runsIn(service, range, key),
      readBacklog(service, key),
      triggerHealths(service, flows),
    ]);
    const first = firstIdAt(Date.parse(runs.buckets[0]?.start ?? ""));
    const failed = executionSearch({ first, beyond: NO_END, states: ["FAILED"], flows: key ? [key] : undefined });
    const { ids } = await search(service.store.read, failed, LISTED, 0);

    const withHealth = (wanted: string): TriggerHealth[] => healths.filter(({ health }) => health === wanted);
    return {
      ...runs,
      live,
      oldestWaiting: iso(oldest),
      recentFailures: await briefViews(ids, context),
      triggers: {
        OK: withHealth("OK").length,
        FAILING: withHealth("FAILING").length,
        PAUSED: withHealth("PAUSED").length,
      },
      failingTriggers: await triggerViews(withHealth("FAILING").slice(0, LISTED), context),
      nextFirings: await triggerViews(await firingNext(service, key), context),
      flows: service.flows.all().length,
      brokenFlows: countBroken(service, key),
    };
  },
});
