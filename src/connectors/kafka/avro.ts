import type { Schema, Type } from "avsc";
import { parseJson, parseNumber } from "../../model/json.ts";
import { type Value, WholeDecimal, ZonedTime } from "../../model/value.ts";
import { decimal } from "./formats.ts";

export interface AvroSchema {
  read(bytes: Buffer): Value;
  write(value: Value): Buffer;
}

/** A logical type that is read as text, from the plain type under it. */
interface Conversion {
  toText(stored: never, scale: number): string;
  fromText(text: string, scale: number): unknown;
}

const DAY = 86_400_000;

const micros: Conversion = {
  toText(stored: number | bigint) {
    const rest = ((BigInt(stored) % 1000n) + 1000n) % 1000n;
    const iso = new Date(Number((BigInt(stored) - rest) / 1000n)).toISOString();
    return iso.replace("Z", `${String(rest).padStart(3, "0")}Z`);
  },
  fromText: (text) =>
    BigInt(Date.parse(text)) * 1000n + BigInt((/\.\d{3}(\d{1,3})/.exec(text)?.[1] ?? "").padEnd(3, "0")),
};

const CONVERSIONS: Record<string, Conversion> = {
  date: {
    toText: (days: number) => new Date(days * DAY).toISOString().slice(0, 10),
    fromText: (text) => Date.parse(text) / DAY,
  },
  "timestamp-millis": { toText: (time: number) => new Date(time).toISOString(), fromText: Date.parse },
  "timestamp-micros": micros,
  decimal: {
    toText(bytes: Buffer, scale) {
      const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString("hex")}`));
      const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
      return `${unscaled < 0n ? "-" : ""}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
    },
    fromText(text, scale) {
      const [whole = "", fraction = ""] = text.split(".");
      if (fraction.length > scale) throw new Error(`${text} has more than ${scale} decimal places`);
      const unscaled = BigInt(whole + fraction.padEnd(scale, "0"));
      const length = Math.floor(unscaled.toString(2).length / 8) + 1;
      return Buffer.from(
        BigInt.asUintN(8 * length, unscaled)
          .toString(16)
          .padStart(2 * length, "0"),
        "hex",
      );
    },
  },
};

export async function compileAvro(schemaText: string): Promise<AvroSchema> {
  const { default: avro } = await import("avsc");
  const long = avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => parseNumber(String(bytes.readBigInt64LE())),
    toBuffer(value: number | bigint) {
      const bytes = Buffer.alloc(8);
      bytes.writeBigInt64LE(BigInt(value));
      return bytes;
    },
    // Cloning goes through these two.
    fromJSON: (value: unknown) => value,
    toJSON: (value: unknown) => value,
    isValid: (value: unknown) => typeof value === "bigint" || Number.isSafeInteger(value),
    compare: (first: number, second: number) => Math.sign(Number(first) - Number(second)),
  });
  const logicalType = ({ toText, fromText }: Conversion) =>
    class extends avro.types.LogicalType {
      private readonly scale: number;
      constructor(schema: Schema & { scale?: number }, options: object) {
        super(schema, options);
        this.scale = schema.scale ?? 0;
      }
      override _fromValue(stored: never): string {
        return toText(stored, this.scale);
      }
      override _toValue(value: unknown): unknown {
        const isText =
          typeof value === "string" || (typeof value === "number" && toText === CONVERSIONS.decimal?.toText);
        return isText ? fromText(String(value), this.scale) : (value ?? undefined);
      }
    };
  const logicalTypes = Object.fromEntries(Object.entries(CONVERSIONS).map(([name, each]) => [name, logicalType(each)]));
  const type: Type = avro.Type.forSchema(JSON.parse(schemaText), { registry: { long }, logicalTypes } as object);

  return {
    read: (bytes) => plain(type.fromBuffer(bytes)),
    write(value) {
      const given = typeof value === "string" && type.typeName === "record" ? parseJson(value) : value;
      // Cloning fills in defaults, and puts each value of a union on its branch.
      return type.toBuffer(type.clone(native(given), { wrapUnions: true }));
    },
  };
}

function plain(value: unknown): Value {
  if (typeof value === "number" && !Number.isFinite(value)) return decimal(value);
  if (typeof value !== "object" || value === null) return value as Value;
  if (Buffer.isBuffer(value)) return value.toString("base64");
  if (Array.isArray(value)) return value.map(plain);
  // A value of a union that avsc cannot tell by its look comes wrapped in its branch's name.
  const { unwrap } = value as { unwrap?: unknown };
  if (typeof unwrap === "function") return plain(unwrap.call(value));
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, plain(item)]));
}

function native(value: Value | undefined): unknown {
  if (value instanceof WholeDecimal || value instanceof ZonedTime) return value.toJSON();
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(native);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, native(item)]));
}
