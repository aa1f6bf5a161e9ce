// Looks for text in events and executions. No index serves it, so the test of one row has to be cheap.

import type { FlowKey } from "../../model/execution.ts";
import type { Condition, Sieve } from "./search.ts";

/** Of each payload, in characters. */
const SEARCHED_LENGTH = 100_000;

export interface WantedText {
  wanted: string;
  /** It is looked for in what this lets through, or else guesses would spell out a secret. */
  mask(stored: string, flow: FlowKey, inputs: string): string;
}

/** `substr` counts characters, which takes PostgreSQL longer than the search itself, so a short payload is spared it. */
const cut = (column: string): string =>
  `CASE WHEN octet_length(${column}) > ${SEARCHED_LENGTH} THEN substr(${column}, 1, ${SEARCHED_LENGTH}) ELSE ${column} END`;

const joined = (columns: string[]): string => columns.map((column) => `coalesce(${column}, '')`).join(" || ' ' || ");
const anyHoldsIt = (columns: string[]): string =>
  columns.map((column) => `lower(${column}) LIKE :text ESCAPE '!'`).join(" OR ");

// Each begins with the flow.
const OF_EVENT = ["flow", "id", "executionId", "subject", "reason", cut("data")];
const OF_EXECUTION = ["flow", "id", cut("particulars"), cut("outputs")];
const OF_ITS_EVENT = ["events.id", "subject", cut("data")];

const inItsEvent = (expression: string): string =>
  `(SELECT ${expression} FROM events WHERE events.id = executions.eventId)`;

/** `aside` is an execution's inputs, where `text` lacks them. The mask learns its SECRET values from those. */
const SEARCHED = {
  events: {
    test: anyHoldsIt(OF_EVENT),
    text: joined(OF_EVENT),
    aside: joined([`(SELECT ${cut("particulars")} FROM executions WHERE executions.id = events.executionId)`]),
  },
  executions: {
    test: `${anyHoldsIt(OF_EXECUTION)} OR ${inItsEvent(anyHoldsIt(OF_ITS_EVENT))}`,
    text: joined([...OF_EXECUTION, inItsEvent(joined(OF_ITS_EVENT))]),
    aside: "''",
  },
};

export type Searchable = keyof typeof SEARCHED;

/** Both databases fold the case of these letters alone. */
function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
}

export function textSearch(table: Searchable, { wanted, mask }: WantedText): { test: Condition; sieve: Sieve } {
  const { test, text, aside } = SEARCHED[table];
  // Payloads are stored inside JSON.
  const stored = foldCase(JSON.stringify(wanted).slice(1, -1));
  const keeps = (found: string, inputs: string): boolean =>
    foldCase(mask(found, found.slice(0, found.indexOf(" ")), inputs)).includes(stored);
  return {
    test: { sql: test, parameters: { text: `%${stored.replace(/[!%_]/g, "!$&")}%` } },
    sieve: { text, aside, keeps },
  };
}
