import type * as Ion from "ion-js";
import { parseNumber } from "./json.ts";
import { type Data, type Value, WholeDecimal, ZonedTime } from "./value.ts";

/** Amazon Ion text to values and back. Both throw a plain Error on what they cannot handle. */
export interface IonCodec {
  parse(text: string): Value[];
  /** One value to a line, with no line break after the last. */
  print(values: readonly Value[]): string;
}

/** A double holds any decimal of this many digits exactly enough to print it again. */
const SAFE_DIGITS = 15;

export async function loadIon(): Promise<IonCodec> {
  const ion = await import("ion-js");
  return {
    parse: (text) => readAll(ion, ion.makeReader(text)),
    print(values) {
      const writer = ion.makeTextWriter();
      for (const value of values) write(ion, writer, value);
      writer.close();
      return Buffer.from(writer.getBytes()).toString();
    },
  };
}

export async function parseIon(text: string): Promise<Value[]> {
  return (await loadIon()).parse(text);
}

export async function toIon(value: Value): Promise<string> {
  return (await loadIon()).print([value]);
}

function readAll(ion: typeof Ion, reader: Ion.Reader): Value[] {
  const values: Value[] = [];
  while (reader.next()) values.push(read(ion, reader));
  return values;
}

function read(ion: typeof Ion, reader: Ion.Reader): Value {
  const type = reader.type();
  if (reader.isNull()) return null;
  if (type?.isContainer) {
    reader.stepIn();
    const value = type === ion.IonTypes.STRUCT ? readStruct(ion, reader) : readAll(ion, reader);
    reader.stepOut();
    return value;
  }
  const value = reader.value();
  if (typeof value === "bigint") return parseNumber(String(value));
  if (typeof value === "number") return Number.isInteger(value) ? new WholeDecimal(value) : value;
  if (value instanceof ion.Decimal) return readDecimal(value);
  if (value instanceof ion.Timestamp) return readTimestamp(value);
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}

function readStruct(ion: typeof Ion, reader: Ion.Reader): Data {
  const entries: [string, Value][] = [];
  while (reader.next()) entries.push([reader.fieldName() ?? "", read(ion, reader)]);
  return Object.fromEntries(entries);
}

/** One with more digits than a double can hold becomes text, rather than another number. */
function readDecimal(decimal: Ion.Decimal): Value {
  const text = decimal.toString().replace(/d/i, "e");
  const digits = String(decimal.getCoefficient()).replace(/^-|0+$/g, "");
  if (digits.length > SAFE_DIGITS && String(Number(text)) !== text) return text;
  return Number.isInteger(Number(text)) ? new WholeDecimal(Number(text)) : Number(text);
}

function readTimestamp(timestamp: Ion.Timestamp): Value {
  const text = timestamp.toString();
  const [, offset] = /T.*(Z|[+-]\d\d:\d\d)$/.exec(text) ?? [];
  if (offset === undefined) return text.replace(/T$/, "");
  return new ZonedTime(text, offset === "Z" ? "UTC" : `UTC${offset}`);
}

function write(ion: typeof Ion, writer: Ion.Writer, value: Value): void {
  if (value === null) writer.writeNull(ion.IonTypes.NULL);
  else if (typeof value === "string") writer.writeString(value.toWellFormed());
  else if (typeof value === "boolean") writer.writeBoolean(value);
  else if (typeof value === "bigint" || Number.isSafeInteger(value)) writer.writeInt(value as bigint | number);
  else if (typeof value === "number") writer.writeFloat64(value);
  else if (value instanceof WholeDecimal) writer.writeFloat64(value.value);
  else if (value instanceof ZonedTime) writer.writeTimestamp(ion.Timestamp.parse(value.iso));
  else if (Array.isArray(value)) writeList(ion, writer, value);
  else writeStruct(ion, writer, value);
}

function writeList(ion: typeof Ion, writer: Ion.Writer, items: Value[]): void {
  writer.stepIn(ion.IonTypes.LIST);
  for (const item of items) write(ion, writer, item ?? null);
  writer.stepOut();
}

function writeStruct(ion: typeof Ion, writer: Ion.Writer, data: Data): void {
  writer.stepIn(ion.IonTypes.STRUCT);
  for (const [name, item] of Object.entries(data)) {
    if (item === undefined) continue;
    writer.writeFieldName(name);
    write(ion, writer, item);
  }
  writer.stepOut();
}
