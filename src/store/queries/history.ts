// Turns filters on executions and events into searches. An index for each would cost every event dearly, so a
// search walks the narrowest index that there is, and tests the rest row by row.

import type { Outcome } from "../../model/event.ts";
import type { FlowKey, Labels } from "../../model/execution.ts";
import type { State } from "../../model/states.ts";
import type { Reader } from "../dialect.ts";
import { executionLabels, labelKeys } from "../labels.ts";
import { UNUSUAL_STATE } from "../schema.ts";
import { COUNT_CAP, type Condition, type IdRange, type Lane, type Search, type Sieve } from "./search.ts";
import { type Searchable, textSearch, type WantedText } from "./text.ts";

/** Above this, a query for each flow costs more than testing rows. */
const MOST_LANES = 100;

/** Some flows, or all whose keys lie from `from` to `to`. */
export type FlowSet = FlowKey[] | { from: FlowKey; to: FlowKey };

export interface HistoryFilter extends IdRange {
  /** Undefined for all. */
  flows?: FlowSet;
  triggerId?: string;
  text?: WantedText;
}

export interface ExecutionFilter extends HistoryFilter {
  states?: State[];
  labels?: Labels;
}

export interface EventFilter extends HistoryFilter {
  outcomes?: Outcome[];
}

const IS_RUNNING: Condition = {
  sql: "id IN (SELECT id FROM jobs WHERE kind = 'execution' AND epoch > 0) AND state || '' = 'RUNNING'",
};

export function executionSearch(filter: ExecutionFilter): Search {
  const { first, beyond, flows } = filter;
  const { tests: common, sieve } = commonTests(filter, "executions");
  const states = filter.states && [...new Set(filter.states)];
  const labels = labelKeys(filter.labels);
  const inState = states ? [oneOf("state", states)] : [];
  const inFlow = flowTests(filter);
  const tests = [...common, ...labels.map(hasLabel)];

  const byFlow = flowLanes(filter, [...inState, ...tests]);
  const byState = states?.flatMap((state) => stateLanes(state, filter, tests));
  const byLabel = labels.map((value): Lane[] => {
    const otherLabels = labels.filter((label) => label !== value).map(hasLabel);
    const index = { column: "label", value };
    return [{ index, through: executionLabels.name, tests: [...inState, ...inFlow, ...common, ...otherLabels] }];
  });
  const plans = [
    ...(byState ? [byState] : []),
    ...(flows ? [byFlow] : []),
    ...byLabel,
    ...ifFewRows("executions", filter, [...inState, ...tests]),
  ];
  const [lanes = byFlow, ...otherwise] = plans;
  return { table: "executions", first, beyond, lanes, otherwise, sieve };
}

function stateLanes(state: State, filter: HistoryFilter, tests: Condition[]): Lane[] {
  if (state === "SUCCESS") return flowLanes(filter, [oneOf("state", [state]), ...tests]);
  if (state === "FAILED" && Array.isArray(filter.flows)) {
    return flowLanes(filter, tests).map((lane) => ({ ...lane, within: { sql: "state = 'FAILED'" } }));
  }
  const all = [...flowTests(filter), ...tests];
  if (state === "RUNNING") return [{ within: IS_RUNNING, tests: all }];
  return [{ index: { column: "state", value: state }, within: { sql: UNUSUAL_STATE }, tests: all }];
}

function hasLabel(label: string, position: number): Condition {
  const name = `label${position}`;
  // A count, which no planner turns into a join that walks all executions with the label.
  const sql = `(SELECT count(*) FROM execution_labels AS own WHERE own.label = :${name} AND own.id = executions.id) > 0`;
  return { sql, parameters: { [name]: label } };
}

export function eventSearch(filter: EventFilter): Search {
  const { first, beyond, flows } = filter;
  const { tests, sieve } = commonTests(filter, "events");
  const outcomes = filter.outcomes && [...new Set(filter.outcomes)];
  const withOutcome = outcomes ? [oneOf("outcome", outcomes), ...tests] : tests;

  const byFlow = flowLanes(filter, withOutcome);
  const byOutcome = outcomes?.flatMap((value): Lane[] => {
    if (value === "STARTED") return flowLanes(filter, [oneOf("outcome", [value]), ...tests]);
    const all = [...flowTests(filter), ...tests];
    return [{ index: { column: "outcome", value }, within: { sql: "outcome <> 'STARTED'" }, tests: all }];
  });
  const plans = [
    ...(byOutcome ? [byOutcome] : []),
    ...(flows ? [byFlow] : []),
    ...ifFewRows("events", filter, withOutcome),
  ];
  const [lanes = byFlow, ...otherwise] = plans;
  return { table: "events", first, beyond, lanes, otherwise, sieve };
}

function flowLanes(filter: HistoryFilter, tests: Condition[]): Lane[] {
  if (!Array.isArray(filter.flows)) return [{ tests: [...flowTests(filter), ...tests] }];
  return filter.flows.map((value) => ({ index: { column: "flow", value }, tests }));
}

function flowTests({ flows }: HistoryFilter): Condition[] {
  if (!flows) return [];
  if (Array.isArray(flows)) return [oneOf("flow", flows)];
  return [{ sql: "flow || '' BETWEEN :fromFlow AND :toFlow", parameters: { fromFlow: flows.from, toFlow: flows.to } }];
}

/** For a range of flows, the plan that picks out all of their rows. A search takes it only if its limit cuts none off. */
function ifFewRows(table: Search["table"], { flows, first, beyond }: HistoryFilter, tests: Condition[]): Lane[][] {
  if (!flows || Array.isArray(flows)) return [];
  const theirs = `SELECT id FROM ${table} WHERE flow BETWEEN :fromFlow AND :toFlow AND id >= :since AND id < :until`;
  const parameters = { fromFlow: flows.from, toFlow: flows.to, since: first, until: beyond };
  return [[{ within: { sql: `id IN (${theirs} ORDER BY flow, id LIMIT ${COUNT_CAP + 1})`, parameters }, tests }]];
}

function oneOf(column: string, values: string[]): Condition {
  const parameters = Object.fromEntries(values.map((value, position) => [`${column}${position}`, value]));
  const names = Object.keys(parameters).map((name) => `:${name}`);
  // The concatenation keeps the planner off that column's index.
  return { sql: `${column} || '' IN (${names.join(", ") || "''"})`, parameters };
}

function commonTests({ triggerId, text }: HistoryFilter, table: Searchable): { tests: Condition[]; sieve?: Sieve } {
  const tests: Condition[] =
    triggerId === undefined ? [] : [{ sql: "triggerId = :triggerId", parameters: { triggerId } }];
  if (!text) return { tests };
  const { test, sieve } = textSearch(table, text);
  return { tests: [...tests, test], sieve };
}

/** Of every flow that has ever been stored, since the history of a removed one stays. Undefined if all match. */
export async function flowsMatching(read: Reader, matches: (flow: FlowKey) => boolean): Promise<FlowSet | undefined> {
  const all = (await read.query<{ flow: FlowKey }>("SELECT flow FROM flows ORDER BY flow")).map(({ flow }) => flow);
  const matching = all.filter(matches);
  if (matching.length === all.length) return undefined;
  const [from = "", to = ""] = [matching[0], matching.at(-1)];
  // A namespace's flows sort together, with those of the namespaces below it.
  const isUnbroken = all.indexOf(to) - all.indexOf(from) < matching.length;
  return matching.length > MOST_LANES && isUnbroken ? { from, to } : matching;
}
