import { OUTCOMES } from "../../model/event.ts";
import { splitFlowKey } from "../../model/execution.ts";
import { FINAL_STATES } from "../../model/states.ts";
import { addCounts, type Counts, countsOf, DURATION_BOUNDS_MS, type FlowCounts } from "../../store/counts.ts";
import type { Backlog } from "../backlog.ts";
import { HEALTHS, type TriggerHealth, type TriggerStatus } from "../triggers/status.ts";

const DURATION = "tripline_execution_duration_seconds";

type Labels = Record<string, string>;

interface Sample {
  labels: Labels;
  value: number;
  /** For the parts of a histogram. */
  metricName?: string;
}

/** A metric with its samples, in the shape that prom-client prints. */
export interface Family {
  name: string;
  type: "counter" | "gauge" | "histogram";
  help: string;
  values: Sample[];
}

export function gauge(name: string, help: string, values: Sample[]): Family {
  return { name, type: "gauge", help, values };
}

function flowLabels(key: string): Labels {
  if (key === "") return {};
  const { namespace, flowId } = splitFlowKey(key);
  return { namespace, flow: flowId };
}

export function countedFamilies(counts: Counts, mostNamed: number): Family[] {
  // Flows keep their place in the map, so one that has a name in a scrape has it in every later one.
  const bounded: Counts = new Map();
  for (const [index, [flow, more]] of [...counts].entries())
    addCounts(countsOf(bounded, index < mostNamed ? flow : ""), more);
  if (mostNamed === 0) countsOf(bounded, "");
  const samples = (of: (counted: FlowCounts, labels: Labels) => Sample[]): Sample[] =>
    [...bounded].flatMap(([flow, counted]) => of(counted, flowLabels(flow)));

  return [
    {
      name: "tripline_events_total",
      type: "counter",
      help: "Events that this node stored, by their first outcome.",
      values: samples(({ events }, labels) =>
        OUTCOMES.map((outcome) => ({ labels: { ...labels, outcome }, value: events[outcome] ?? 0 })),
      ),
    },
    {
      name: "tripline_executions_total",
      type: "counter",
      help: "Executions that ended on this node, by state.",
      values: samples(({ executions }, labels) =>
        FINAL_STATES.map((state) => ({ labels: { ...labels, state }, value: executions[state] ?? 0 })),
      ),
    },
    {
      name: DURATION,
      type: "histogram",
      help: "From an execution being created to its end.",
      values: samples(durationSamples),
    },
  ];
}

function durationSamples({ durations, milliseconds }: FlowCounts, labels: Labels): Sample[] {
  let count = 0;
  const buckets = [...DURATION_BOUNDS_MS.map((bound) => String(bound / 1000)), "+Inf"].map((le, index) => {
    count += durations[index] ?? 0;
    return { metricName: `${DURATION}_bucket`, labels: { ...labels, le }, value: count };
  });
  return [
    ...buckets,
    { metricName: `${DURATION}_sum`, labels, value: milliseconds / 1000 },
    { metricName: `${DURATION}_count`, labels, value: count },
  ];
}

export function backlogFamilies({ live, oldest }: Backlog, now: number): Family[] {
  const byState = Object.entries(live).map(([state, value]) => ({ labels: { state }, value }));
  const age = Math.max(0, now - (oldest ?? now)) / 1000;
  return [
    gauge("tripline_executions_live", "Executions that have not ended, by state. Each count stops at 10001.", byState),
    gauge("tripline_queue_age_seconds", "Age of the oldest execution that waits for a worker or a limit.", [
      { labels: {}, value: age },
    ]),
  ];
}

/** `named` are the first of `all`. */
export function triggerFamilies(all: TriggerHealth[], named: TriggerStatus[]): Family[] {
  const samples = (of: (status: TriggerStatus) => number | null): Sample[] =>
    named.flatMap((status) => {
      const value = of(status);
      return value === null ? [] : [{ labels: { ...flowLabels(status.flow.key), trigger: status.trigger.id }, value }];
    });
  const byHealth = HEALTHS.map((health) => ({
    labels: { health },
    value: all.filter((status) => status.health === health).length,
  }));
  const unnamedLag = all.slice(named.length).reduce((sum, { lag }) => sum + lag, 0);
  return [
    gauge("tripline_triggers", "Triggers, by health.", byHealth),
    gauge(
      "tripline_trigger_failing",
      "1 while a trigger's health is FAILING.",
      samples(({ health }) => Number(health === "FAILING")),
    ),
    gauge(
      "tripline_trigger_paused",
      "1 while a trigger's health is PAUSED.",
      samples(({ health }) => Number(health === "PAUSED")),
    ),
    gauge(
      "tripline_trigger_last_success_timestamp_seconds",
      "When a trigger last reached its source.",
      samples(({ row }) => row.lastSuccess && row.lastSuccess / 1000),
    ),
    gauge("tripline_trigger_lag", "How much waits at a trigger's source.", [
      ...samples(({ row }) => row.lag),
      ...(all.length > named.length ? [{ labels: {}, value: unnamedLag }] : []),
    ]),
  ];
}
