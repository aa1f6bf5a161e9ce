// Events that are taken in bulk get no identity each. One row names them all, by their numbers at their source.
import type { Reader } from "./dialect.ts";
import type { Table } from "./table.ts";

/** Consecutive numbers that share a stamp. */
export type SerialRun = [first: number, last: number, stamp: string];

/** No two spans of a stream overlap. */
export interface SerialSpan {
  /** With the scope of its trigger. */
  stream: string;
  first: number;
  last: number;
  /** JSON of the `SerialRun`s that were taken. */
  runs: string;
  keepUntil: number;
  /** The least and the greatest id of its parcels. It is also kept for as long as one of those waits. */
  firstParcel: string;
  lastParcel: string;
}

export const serialSpans: Table<SerialSpan, "stream" | "last"> = {
  name: "serial_spans",
  key: ["stream", "last"],
  columns: {
    stream: "text",
    first: "integer",
    last: "integer",
    keepUntil: "integer",
    firstParcel: "text",
    lastParcel: "text",
    runs: "text",
  },
  indexes: [{ name: "by_expiry", columns: ["keepUntil"] }],
};

/** The identity of a numbered event. Those of a stream sort by number. */
export function serialKey(stream: string, number: number, stamp: string): string {
  return `${stream} ${String(number).padStart(16, "0")} ${stamp}`;
}

function parseSerialKey(key: string): { key: string; stream: string; number: number; stamp: string } {
  const [, stream = "", number = "", stamp = ""] = /^(.*?) (\d{16}) (.*)$/s.exec(key) ?? [];
  return { key, stream, number: Number(number), stamp };
}

const OVERLAPPING = `FROM serial_spans WHERE stream = :stream AND first <= :last AND last >= :first AND last <=
  coalesce((SELECT min(last) FROM serial_spans WHERE stream = :stream AND last >= :last), :last)`;

/** Those of these identities whose events were taken in bulk. */
export async function takenInBulk(read: Reader, keys: string[]): Promise<string[]> {
  const wanted = keys.map(parseSerialKey);
  const ranges = [...Map.groupBy(wanted, ({ stream }) => stream)].map(([stream, serials]) => {
    const numbers = serials.map(({ number }) => number).sort((first, second) => first - second);
    return { stream, first: numbers[0] ?? 0, last: numbers.at(-1) ?? 0 };
  });
  const spans = await read.queryEach<SerialSpan>(`SELECT * ${OVERLAPPING}`, ranges);
  return spans.flatMap((span) => {
    const runs: SerialRun[] = JSON.parse(span.runs);
    const isTaken = ({ stream, number, stamp }: (typeof wanted)[number]): boolean =>
      stream === span.stream && runs.some((run) => number >= run[0] && number <= run[1] && stamp === run[2]);
    return wanted.filter(isTaken).map(({ key }) => key);
  });
}

/** For each span, whether it is sure that no event within its numbers has been taken, in bulk or alone. */
export async function areUntouched(read: Reader, spans: SerialSpan[]): Promise<boolean[]> {
  const found = await read.queryEach<{ inBulk: number | null; alone: string | null }>(
    `SELECT (SELECT last ${OVERLAPPING} LIMIT 1) AS inBulk,
       (SELECT key FROM identities WHERE key >= :firstKey AND key < :beyondKey ORDER BY key LIMIT 1) AS alone`,
    spans.map(({ stream, first, last }) => {
      return {
        stream,
        first,
        last,
        firstKey: serialKey(stream, first, ""),
        beyondKey: serialKey(stream, last + 1, ""),
      };
    }),
  );
  return found.map(({ inBulk, alone }) => inBulk === null && alone === null);
}
