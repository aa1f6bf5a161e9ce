// How values travel to PostgreSQL and back, so that the rules see what they would see on SQLite.
import pg from "pg";
import type { SqlValue } from "../table.ts";

const { BOOL, FLOAT8, INT8, NUMERIC, TEXT } = pg.types.builtins;

// PostgreSQL's text cannot hold NUL. It is written as \1\1, and \1 as \1\2, which keeps order and prefixes as they were.
export function toStoredText(text: string): string {
  if (!text.includes("\0") && !text.includes("\x01")) return text;
  return text.replaceAll("\x01", "\x01\x02").replaceAll("\0", "\x01\x01");
}

function fromStoredText(text: string): string {
  if (!text.includes("\x01")) return text;
  return text.replaceAll("\x01\x01", "\0").replaceAll("\x01\x02", "\x01");
}

export const resultTypes = new pg.TypeOverrides();
resultTypes.setTypeParser(TEXT, fromStoredText);
resultTypes.setTypeParser(INT8, Number);
resultTypes.setTypeParser(NUMERIC, Number);
resultTypes.setTypeParser(BOOL, (text: string) => (text === "t" ? 1 : 0));

const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;
const NUMBER_BYTES = 8;
const NULL_LENGTH = -1;

/** A `text[]` in PostgreSQL's binary form, which spares both ends the quoting of every payload. */
export function textArray(values: SqlValue[]): Buffer {
  const texts = values.map((value) => (value === null ? null : toStoredText(String(value))));
  let size = 0;
  for (const text of texts) if (text !== null) size += Buffer.byteLength(text);
  return binaryArray(TEXT, texts, size, (buffer, text, offset) => buffer.write(text, offset));
}

/** A `float8[]`, since that is what JavaScript's numbers are. The statement casts it. */
export function numberArray(values: SqlValue[]): Buffer {
  const write = (buffer: Buffer, value: string | number, offset: number): number =>
    buffer.writeDoubleBE(Number(value), offset) - offset;
  return binaryArray(FLOAT8, values, values.length * NUMBER_BYTES, write);
}

function binaryArray<Value>(
  elementType: number,
  values: (Value | null)[],
  mostValueBytes: number,
  write: (buffer: Buffer, value: Value, offset: number) => number,
): Buffer {
  const buffer = Buffer.allocUnsafe(HEADER_BYTES + values.length * LENGTH_BYTES + mostValueBytes);
  let offset = 0;
  // One dimension, which may hold nulls; the elements' type and number; the first index.
  for (const field of [1, 1, elementType, values.length, 1]) offset = buffer.writeInt32BE(field, offset);
  for (const value of values) {
    const length = value === null ? NULL_LENGTH : write(buffer, value, offset + LENGTH_BYTES);
    offset = buffer.writeInt32BE(length, offset) + Math.max(length, 0);
  }
  return buffer.subarray(0, offset);
}
