import type { Parameters, Reader } from "../dialect.ts";

/** Counting stops here, so that a list costs the same however long the history is. */
export const COUNT_CAP = 10_000;
/** The most rows that one query tests against a condition which no index serves. Other reads wait behind it. */
const SLICE_ROWS = 20_000;
const SIEVE_ROWS = 100;

export interface Condition {
  sql: string;
  parameters?: Parameters;
}

/** Rows that one index gives in the order of their ids. */
export interface Lane {
  /** The index's column before `id`, and its value. Without it, the lane is the table's own key. */
  index?: { column: string; value: string };
  /** A table that serves as the index, with the same ids. */
  through?: string;
  /** Costs nothing: it is the condition of a partial index, or picks out a few ids. */
  within?: Condition;
  /** Tested row by row. */
  tests: Condition[];
}

/** A last test, for what SQL can only roughly say. */
export interface Sieve {
  /** SQL expressions, whose values `keeps` is given. */
  text: string;
  aside: string;
  keeps(text: string, aside: string): boolean;
}

/** Bounds on ids, and so on time: `first <= id < beyond`. */
export interface IdRange {
  first: string;
  beyond: string;
}

export interface Search extends IdRange {
  table: "executions" | "events" | "audit";
  /** No row is in two. */
  lanes: Lane[];
  /** Other lanes that hold the same rows, in case those above are long and these are short. */
  otherwise?: Lane[][];
  sieve?: Sieve;
  oldestFirst?: boolean;
  signal?: AbortSignal;
}

export interface Found {
  /** In the order of the search. */
  ids: string[];
  /** Up to COUNT_CAP, and one more if there are more. */
  count: number;
}

/** Finds the first `wanted` rows, and counts on up to `countTo`. */
export async function search(read: Reader, query: Search, wanted: number, countTo = COUNT_CAP + 1): Promise<Found> {
  let page: string[] = [];
  let count = 0;
  for (const lane of await chooseLanes(read, query)) {
    const ids: string[] = [];
    // Once the count is done, only a row that comes before the page's last can matter.
    const last = count >= countTo ? page[wanted - 1] : undefined;
    for await (const slice of slicesOf(read, last ? splitAfter(query, last).head : query, lane)) {
      const found = await searchSlice(read, slice, lane, wanted - ids.length, countTo - count);
      for (const id of found.ids) ids.push(id);
      count = Math.min(countTo, count + found.count);
      if ((ids.length >= wanted && count >= countTo) || query.signal?.aborted) break;
    }
    const ascending = page.concat(ids).sort();
    page = (query.oldestFirst ? ascending : ascending.reverse()).slice(0, wanted);
  }
  return { ids: page, count };
}

/** The part of a search that ends with this id, and the rest. */
function splitAfter(query: Search, id: string): { head: Search; rest: Search } {
  if (!query.oldestFirst) return { head: { ...query, first: id }, rest: { ...query, beyond: id } };
  const justAbove = `${id}0`;
  return { head: { ...query, beyond: justAbove }, rest: { ...query, first: justAbove } };
}

async function chooseLanes(read: Reader, { otherwise = [], ...query }: Search): Promise<Lane[]> {
  if (otherwise.length === 0 || query.lanes.every(({ tests }) => tests.length === 0)) return query.lanes;
  for (const lanes of [query.lanes, ...otherwise]) {
    const untested = lanes.map((lane) => ({ ...lane, tests: [] }));
    if ((await search(read, { ...query, lanes: untested, sieve: undefined }, 1)).count <= COUNT_CAP) return lanes;
  }
  return query.lanes;
}

async function* slicesOf(read: Reader, query: Search, lane: Lane): AsyncGenerator<Search> {
  let left = query;
  while (lane.tests.length > 0) {
    const { from, order, parameters } = select(left, { ...lane, tests: [] });
    const [last] = await read.query<{ id: string }>(
      `SELECT id ${from} ${order} LIMIT 1 OFFSET ${SLICE_ROWS}`,
      parameters,
    );
    if (!last) break;
    const { head, rest } = splitAfter(left, last.id);
    yield head;
    left = rest;
  }
  yield left;
}

async function searchSlice(read: Reader, slice: Search, lane: Lane, wanted: number, countTo: number): Promise<Found> {
  if (slice.sieve) {
    const ids = await sift(read, slice, lane, slice.sieve, Math.max(wanted, countTo));
    return { ids: ids.slice(0, wanted), count: ids.length };
  }
  const { from, order, parameters } = select(slice, lane);
  const rows = await read.query<{ id: string }>(`SELECT id ${from} ${order} LIMIT :wanted`, { ...parameters, wanted });
  const ids = rows.map(({ id }) => id);
  if (ids.length < wanted || ids.length >= countTo) return { ids, count: ids.length };
  const counting = `SELECT count(*) AS count FROM (SELECT 1 ${from} ${order} LIMIT :countTo) AS found`;
  const [counted] = await read.query<{ count: number }>(counting, { ...parameters, countTo });
  return { ids, count: counted?.count ?? 0 };
}

async function sift(read: Reader, slice: Search, lane: Lane, sieve: Sieve, wanted: number): Promise<string[]> {
  const ids: string[] = [];
  for (let left = slice; ids.length < wanted && !slice.signal?.aborted;) {
    const { from, order, parameters } = select(left, lane);
    const columns = `id, ${ofRow(slice, lane, sieve.text)} AS searched, ${ofRow(slice, lane, sieve.aside)} AS aside`;
    const sql = `SELECT ${columns} ${from} ${order} LIMIT ${SIEVE_ROWS}`;
    const rows = await read.query<{ id: string; searched: string; aside: string }>(sql, parameters);
    for (const { id, searched, aside } of rows) if (sieve.keeps(searched, aside)) ids.push(id);
    if (rows.length < SIEVE_ROWS) break;
    left = splitAfter(left, rows.at(-1)?.id ?? "").rest;
  }
  return ids;
}

function select(query: Search, lane: Lane): { from: string; order: string; parameters: Parameters } {
  const { table, first, beyond } = query;
  const { index, through = table, within, tests } = lane;
  // Comparing the pair, and ordering by it, leaves either planner no choice of index.
  const range = index
    ? `(${index.column}, id) >= (:lane, :first) AND (${index.column}, id) < (:lane, :beyond)`
    : "id >= :first AND id < :beyond";
  const tested = tests.length > 0 && ofRow(query, lane, tests.map(({ sql }) => `(${sql})`).join(" AND "));
  const given = [within, ...tests].map((condition) => condition?.parameters);
  const direction = query.oldestFirst ? "ASC" : "DESC";
  return {
    from: `FROM ${through} WHERE ${[range, within?.sql, tested].filter(Boolean).join(" AND ")}`,
    order: `ORDER BY ${index ? `${index.column} ${direction}, ` : ""}id ${direction}`,
    parameters: Object.assign({ first, beyond, lane: index?.value ?? null }, ...given),
  };
}

/** An expression over the searched table's row, wherever the lane runs. */
function ofRow({ table }: Search, { through }: Lane, expression: string): string {
  return through ? `(SELECT ${expression} FROM ${table} WHERE ${table}.id = ${through}.id)` : expression;
}
