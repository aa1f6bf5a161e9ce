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
  /** Costs nothing: it is the condition of a partial index, or picks out a few ids. */
  within?: Condition;
  /** Tested row by row. */
  tests: Condition[];
}

/** A last test, for what SQL can only roughly say. */
export interface Sieve {
  /** An SQL expression. */
  text: string;
  keeps(text: string): boolean;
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
  sieves: Sieve[];
  signal?: AbortSignal;
}

export interface Found {
  /** Newest first. */
  ids: string[];
  /** Up to COUNT_CAP, and one more if there are more. */
  count: number;
}

/** Finds the newest `wanted` rows, and counts on up to `countTo`. */
export async function search(read: Reader, query: Search, wanted: number, countTo = COUNT_CAP + 1): Promise<Found> {
  let newest: string[] = [];
  let count = 0;
  for (const lane of query.lanes) {
    const ids: string[] = [];
    // Once the count is done, only a row that is newer than the page's last can matter.
    const first = count >= countTo ? (newest[wanted - 1] ?? query.first) : query.first;
    for await (const slice of slicesOf(read, { ...query, first }, lane)) {
      const found = await searchSlice(read, slice, lane, wanted - ids.length, countTo - count);
      for (const id of found.ids) ids.push(id);
      count = Math.min(countTo, count + found.count);
      if ((ids.length >= wanted && count >= countTo) || query.signal?.aborted) break;
    }
    newest = newest.concat(ids).sort().reverse().slice(0, wanted);
  }
  return { ids: newest, count };
}

async function* slicesOf(read: Reader, query: Search, lane: Lane): AsyncGenerator<Search> {
  let { beyond } = query;
  while (lane.tests.length > 0) {
    const { from, order, parameters } = select({ ...query, beyond }, { ...lane, tests: [] });
    const [last] = await read.query<{ id: string }>(
      `SELECT id ${from} ${order} LIMIT 1 OFFSET ${SLICE_ROWS}`,
      parameters,
    );
    if (!last) break;
    yield { ...query, first: last.id, beyond };
    beyond = last.id;
  }
  yield { ...query, beyond };
}

async function searchSlice(read: Reader, slice: Search, lane: Lane, wanted: number, countTo: number): Promise<Found> {
  if (slice.sieves.length > 0) {
    const ids = await sift(read, slice, lane, Math.max(wanted, countTo));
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

async function sift(read: Reader, slice: Search, lane: Lane, wanted: number): Promise<string[]> {
  const { sieves } = slice;
  const texts = sieves.map(({ text }, index) => `${text} AS text${index}`).join(", ");
  const ids: string[] = [];
  for (let { beyond } = slice; ids.length < wanted && !slice.signal?.aborted; ) {
    const { from, order, parameters } = select({ ...slice, beyond }, lane);
    const sql = `SELECT id, ${texts} ${from} ${order} LIMIT ${SIEVE_ROWS}`;
    const rows = await read.query<{ id: string; [text: string]: string }>(sql, parameters);
    for (const row of rows) if (sieves.every(({ keeps }, index) => keeps(row[`text${index}`] ?? ""))) ids.push(row.id);
    if (rows.length < SIEVE_ROWS) break;
    beyond = rows.at(-1)?.id ?? "";
  }
  return ids;
}

function select(
  { table, first, beyond }: Search,
  { index, within, tests }: Lane,
): { from: string; order: string; parameters: Parameters } {
  // With a list, unlike with `=`, only this index gives the order. Comparing the pair would do that too, but
  // PostgreSQL then reads on past `first`, to the lane's oldest row.
  const range = `${index ? `${index.column} IN (:lane, :lane) AND ` : ""}id >= :first AND id < :beyond`;
  const conditions = within ? [within, ...tests] : tests;
  return {
    from: `FROM ${table} WHERE ${[range, ...conditions.map(({ sql }) => `(${sql})`)].join(" AND ")}`,
    order: `ORDER BY ${index ? `${index.column} DESC, ` : ""}id DESC`,
    parameters: Object.assign(
      { first, beyond, lane: index?.value ?? null },
      ...conditions.map(({ parameters }) => parameters),
    ),
  };
}

/** Both databases fold the case of these letters alone. */
export function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
}

/** Whether an expression holds `text`, in any letter case. `name` must be unique in the query. */
export function contains(expression: string, name: string, text: string): Condition {
  const pattern = `%${foldCase(text).replace(/[!%_]/g, "!$&")}%`;
  return { sql: `lower(${expression}) LIKE :${name} ESCAPE '!'`, parameters: { [name]: pattern } };
}
