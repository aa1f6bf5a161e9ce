// Turns filters on executions and events into searches. No index exists for their sake alone, since every event
// would pay for it: each search walks the narrowest index that there is, and tests the rest row by row.
import type { Outcome } from "../../model/event.ts";
import type { FlowKey, Labels, Particulars } from "../../model/execution.ts";
import type { Masker } from "../../model/masking.ts";
import type { State } from "../../model/states.ts";
import type { Reader } from "../dialect.ts";
import { UNUSUAL_STATE } from "../schema.ts";
import { type Condition, contains, foldCase, type IdRange, type Lane, type Search, type Sieve } from "./search.ts";

/** Of each payload, in characters. */
const SEARCHED_LENGTH = 100_000;

export interface HistoryFilter extends IdRange {
  /** Undefined for all. */
  flows?: FlowKey[];
  triggerId?: string;
  /** It is looked for in what the masker lets through, or else guesses would spell out a secret. */
  text?: { wanted: string; masker: Masker };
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

const EVENT_TEXT = joined("id", "flow", "executionId", "subject", "reason", "data");
const ITS_EVENT = `(SELECT ${joined("events.id", "subject", "data")} FROM events WHERE events.id = executions.eventId)`;
const EXECUTION_TEXT = `${joined("id", "flow", "particulars", "outputs")} || ' ' || coalesce(${ITS_EVENT}, '')`;

const HAS_STARTED_JOB: Condition = { sql: "id IN (SELECT id FROM jobs WHERE kind = 'execution' AND epoch > 0)" };

export function executionSearch(filter: ExecutionFilter): Search {
  const { labels = {}, states } = filter;
  const common = commonTests(filter, EXECUTION_TEXT);
  const tests = [...common.tests, ...labelTests(labels)];
  const lanesOf = (state: State): Lane[] => {
    const isState = { sql: `state || '' = '${state}'` };
    if (state === "SUCCESS") return flowLanes(filter, [isState, ...tests]);
    const all = [...flowTests(filter), ...tests];
    if (state === "RUNNING") return [{ within: { sql: `${HAS_STARTED_JOB.sql} AND ${isState.sql}` }, tests: all }];
    return [{ index: { column: "state", value: state }, within: { sql: UNUSUAL_STATE }, tests: all }];
  };
  const lanes = states ? [...new Set(states)].flatMap(lanesOf) : flowLanes(filter, tests);
  const sieves = [...common.sieves, ...labelSieves(labels)];
  return { table: "executions", first: filter.first, beyond: filter.beyond, lanes, sieves };
}

export function eventSearch(filter: EventFilter): Search {
  const { tests, sieves } = commonTests(filter, EVENT_TEXT);
  const lanesOf = (outcome: Outcome): Lane[] => {
    if (outcome === "STARTED") return flowLanes(filter, [{ sql: "outcome || '' = 'STARTED'" }, ...tests]);
    const index = { column: "outcome", value: outcome };
    return [{ index, within: { sql: "outcome <> 'STARTED'" }, tests: [...flowTests(filter), ...tests] }];
  };
  const lanes = filter.outcomes ? [...new Set(filter.outcomes)].flatMap(lanesOf) : flowLanes(filter, tests);
  return { table: "events", first: filter.first, beyond: filter.beyond, lanes, sieves };
}

function flowLanes({ flows }: HistoryFilter, tests: Condition[]): Lane[] {
  return flows ? flows.map((value) => ({ index: { column: "flow", value }, tests })) : [{ tests }];
}

// Here and above, the concatenation keeps the planner off that column's index.
function flowTests({ flows }: HistoryFilter): Condition[] {
  if (!flows) return [];
  const parameters = Object.fromEntries(flows.map((flow, index) => [`flow${index}`, flow]));
  const names = Object.keys(parameters).map((name) => `:${name}`);
  return [{ sql: `flow || '' IN (${names.join(", ") || "''"})`, parameters }];
}

function commonTests({ triggerId, text }: HistoryFilter, searched: string): { tests: Condition[]; sieves: Sieve[] } {
  const tests: Condition[] =
    triggerId === undefined ? [] : [{ sql: "triggerId = :triggerId", parameters: { triggerId } }];
  if (!text) return { tests, sieves: [] };
  // Payloads are stored inside JSON.
  const wanted = JSON.stringify(text.wanted).slice(1, -1);
  const keeps = (found: string): boolean => foldCase(text.masker.mask(found)).includes(foldCase(wanted));
  return { tests: [...tests, contains(searched, "text", wanted)], sieves: [{ text: searched, keeps }] };
}

function labelTests(labels: Labels): Condition[] {
  return Object.entries(labels).map(([key, value], index) =>
    contains("particulars", `label${index}`, JSON.stringify({ [key]: value }).slice(1, -1)),
  );
}

/** An input can look like a label. */
function labelSieves(labels: Labels): Sieve[] {
  const wanted = Object.entries(labels);
  const keeps = (json: string): boolean => {
    const particulars: Particulars = JSON.parse(json);
    return wanted.every(([key, value]) => particulars.labels?.[key] === value);
  };
  return wanted.length > 0 ? [{ text: "particulars", keeps }] : [];
}

/** Every flow that has ever been stored, since the history of a removed one stays. */
export async function everyFlowKey(read: Reader): Promise<FlowKey[]> {
  const rows = await read.query<{ flow: FlowKey }>("SELECT flow FROM flows");
  return rows.map(({ flow }) => flow);
}
