// Turns filters on executions and events into searches. An index for each would cost every event dearly, so a
// search walks the narrowest index that there is, and tests the rest row by row.

import type { Outcome } from "../../model/event.ts";
import type { FlowKey, Labels } from "../../model/execution.ts";
import type { State } from "../../model/states.ts";
import type { Reader } from "../dialect.ts";
import { executionLabels, labelKeys } from "../labels.ts";
import { UNUSUAL_STATE } from "../schema.ts";
import { type Condition, contains, foldCase, type IdRange, type Lane, type Search, type Sieve } from "./search.ts";

/** Of each payload, in characters. */
const SEARCHED_LENGTH = 100_000;

export interface HistoryFilter extends IdRange {
  /** Undefined for all. */
  flows?: FlowKey[];
  triggerId?: string;
  /** It is looked for in what `mask` lets through, or else guesses would spell out a secret. */
  text?: { wanted: string; mask(stored: string, flow: FlowKey): string };
}

export interface ExecutionFilter extends HistoryFilter {
  states?: State[];
  labels?: Labels;
}

export interface EventFilter extends HistoryFilter {
  outcomes?: Outcome[];
}

const joined = (...columns: string[]): string =>
  columns.map((column) => `coalesce(substr(${column}, 1, ${SEARCHED_LENGTH}), '')`).join(" || ' ' || ");

// Each begins with the flow, and holds the execution's inputs, from which the mask learns its SECRET values.
const ITS_INPUTS = "(SELECT particulars FROM executions WHERE executions.id = events.executionId)";
const EVENT_TEXT = joined("flow", "id", "executionId", "subject", "reason", "data", ITS_INPUTS);
const ITS_EVENT = `(SELECT ${joined("events.id", "subject", "data")} FROM events WHERE events.id = executions.eventId)`;
const EXECUTION_TEXT = `${joined("flow", "id", "particulars", "outputs")} || ' ' || coalesce(${ITS_EVENT}, '')`;

const IS_RUNNING: Condition = {
  sql: "id IN (SELECT id FROM jobs WHERE kind = 'execution' AND epoch > 0) AND state || '' = 'RUNNING'",
};

export function executionSearch(filter: ExecutionFilter): Search {
  const { first, beyond, flows } = filter;
  const { tests: common, sieve } = commonTests(filter, EXECUTION_TEXT);
  const states = filter.states && [...new Set(filter.states)];
  const labels = labelKeys(filter.labels);
  const inState = states ? [oneOf("state", states)] : [];
  const inFlow = flows ? [oneOf("flow", flows)] : [];
  const tests = [...common, ...labels.map(hasLabel)];

  const byFlow = flowLanes(filter, [...inState, ...tests]);
  const byState = states?.flatMap((state) => stateLanes(state, filter, tests));
  const byLabel = labels.map((value): Lane[] => {
    const otherLabels = labels.filter((label) => label !== value).map(hasLabel);
    const index = { column: "label", value };
    return [{ index, through: executionLabels.name, tests: [...inState, ...inFlow, ...common, ...otherLabels] }];
  });
  const plans = [...(byState ? [byState] : []), ...(flows ? [byFlow] : []), ...byLabel];
  const [lanes = byFlow, ...otherwise] = plans;
  return { table: "executions", first, beyond, lanes, otherwise, sieve };
}

function stateLanes(state: State, filter: HistoryFilter, tests: Condition[]): Lane[] {
  const { flows } = filter;
  if (state === "SUCCESS") return flowLanes(filter, [oneOf("state", [state]), ...tests]);
  if (state === "FAILED" && flows) {
    return flowLanes(filter, tests).map((lane) => ({ ...lane, within: { sql: "state = 'FAILED'" } }));
  }
  const all = flows ? [oneOf("flow", flows), ...tests] : tests;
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
  const { tests, sieve } = commonTests(filter, EVENT_TEXT);
  if (!filter.outcomes) return { table: "events", first, beyond, lanes: flowLanes(filter, tests), sieve };

  const outcomes = [...new Set(filter.outcomes)];
  const lanes = outcomes.flatMap((value): Lane[] => {
    if (value === "STARTED") return flowLanes(filter, [oneOf("outcome", [value]), ...tests]);
    const all = flows ? [oneOf("flow", flows), ...tests] : tests;
    return [{ index: { column: "outcome", value }, within: { sql: "outcome <> 'STARTED'" }, tests: all }];
  });
  const otherwise = flows && [flowLanes(filter, [oneOf("outcome", outcomes), ...tests])];
  return { table: "events", first, beyond, lanes, otherwise, sieve };
}

function flowLanes({ flows }: HistoryFilter, tests: Condition[]): Lane[] {
  return flows ? flows.map((value) => ({ index: { column: "flow", value }, tests })) : [{ tests }];
}

function oneOf(column: string, values: string[]): Condition {
  const parameters = Object.fromEntries(values.map((value, position) => [`${column}${position}`, value]));
  const names = Object.keys(parameters).map((name) => `:${name}`);
  // The concatenation keeps the planner off that column's index.
  return { sql: `${column} || '' IN (${names.join(", ") || "''"})`, parameters };
}

function commonTests({ triggerId, text }: HistoryFilter, searched: string): { tests: Condition[]; sieve?: Sieve } {
  const tests: Condition[] =
    triggerId === undefined ? [] : [{ sql: "triggerId = :triggerId", parameters: { triggerId } }];
  if (!text) return { tests };
  // Payloads are stored inside JSON.
  const wanted = JSON.stringify(text.wanted).slice(1, -1);
  const keeps = (found: string): boolean =>
    foldCase(text.mask(found, found.slice(0, found.indexOf(" ")))).includes(foldCase(wanted));
  return { tests: [...tests, contains(searched, "text", wanted)], sieve: { text: searched, keeps } };
}

/** Every flow that has ever been stored, since the history of a removed one stays. */
export async function everyFlowKey(read: Reader): Promise<FlowKey[]> {
  const rows = await read.query<{ flow: FlowKey }>("SELECT flow FROM flows");
  return rows.map(({ flow }) => flow);
}
