// Kafka's plain serializers: each turns a key's or a value's bytes into a value, and back.
import { parseJson, parseNumber, textOf, toJson } from "../../model/json.ts";
import { type Value, WholeDecimal } from "../../model/value.ts";

export interface Format {
  /** Both throw on what does not fit. */
  read(bytes: Buffer, maxJsonDepth: number): Value;
  write(value: Value): Buffer | null;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

function fixedWidth(
  width: number,
  read: (bytes: Buffer) => Value,
  write: (bytes: Buffer, digits: string) => void,
): Format {
  return {
    read(bytes) {
      if (bytes.length !== width) throw new Error(`it has ${bytes.length} bytes, not ${width}`);
      return read(bytes);
    },
    write(value) {
      const digits = textOf(value).trim();
      if (digits === "" || Number.isNaN(Number(digits))) throw new Error(`"${digits.slice(0, 40)}" is not a number`);
      const bytes = Buffer.alloc(width);
      write(bytes, digits);
      return bytes;
    },
  };
}

const integer = (width: number): Format =>
  fixedWidth(
    width,
    (bytes) => bytes.readIntBE(0, width),
    (bytes, digits) => bytes.writeIntBE(Number(BigInt(digits)), 0, width),
  );

export function decimal(number: number): Value {
  // JSON has no other way to say NaN.
  if (!Number.isFinite(number)) return String(number);
  return Number.isInteger(number) ? new WholeDecimal(number) : number;
}

/** The shortest decimal that is the same 32-bit float, so that 0.1 is not 0.10000000149011612. */
function shortestFloat(number: number): number {
  const candidates = [6, 7, 8].map((digits) => Number(number.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === number) ?? number;
}

const text: Format = { read: (bytes) => bytes.toString(), write: (value) => Buffer.from(textOf(value)) };

const base64: Format = {
  read: (bytes) => bytes.toString("base64"),
  write(value) {
    if (typeof value !== "string" || !/^[\w+/-]*={0,2}$/.test(value.trim())) throw new Error("it is not base64");
    return Buffer.from(value, "base64");
  },
};

export const FORMATS = {
  STRING: text,
  JSON: {
    read: (bytes, maxJsonDepth) => (bytes.length === 0 ? null : parseJson(utf8.decode(bytes), maxJsonDepth)),
    write: (value) => Buffer.from(isJsonText(value) ? value : toJson(value)),
  },
  SHORT: integer(2),
  INTEGER: integer(4),
  LONG: fixedWidth(
    8,
    (bytes) => parseNumber(String(bytes.readBigInt64BE())),
    (bytes, digits) => bytes.writeBigInt64BE(BigInt(digits)),
  ),
  FLOAT: fixedWidth(
    4,
    (bytes) => decimal(shortestFloat(bytes.readFloatBE())),
    (bytes, digits) => bytes.writeFloatBE(Number(digits)),
  ),
  DOUBLE: fixedWidth(
    8,
    (bytes) => decimal(bytes.readDoubleBE()),
    (bytes, digits) => bytes.writeDoubleBE(Number(digits)),
  ),
  UUID: {
    read(bytes) {
      if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(bytes.toString())) throw new Error("it is not a UUID");
      return bytes.toString();
    },
    write: text.write,
  },
  VOID: { read: () => null, write: () => null },
  BYTE_ARRAY: base64,
  BYTE_BUFFER: base64,
  BYTES: base64,
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS | "AVRO";

export const FORMAT_NAMES = [...Object.keys(FORMATS), "AVRO"] as FormatName[];

/** A template gives an object or a list as its text, which is not to be quoted again. */
function isJsonText(value: Value): value is string {
  if (typeof value !== "string" || !/^\s*[{[]/.test(value)) return false;
  try {
    return JSON.parse(value) !== undefined;
  } catch {
    return false;
  }
}
