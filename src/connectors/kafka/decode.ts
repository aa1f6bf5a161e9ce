import { isUtf8 } from "node:buffer";
import { andThen, mapInOrder } from "../../model/maybe.ts";
import { describeError } from "../../model/problem.ts";
import type { Data, MaybePromise, Value } from "../../model/value.ts";
import type { Host } from "../../plugin/ports.ts";
import type { Partition } from "./brokers.ts";
import type { ReadConfig } from "./fields.ts";
import { FORMATS, type FormatName } from "./formats.ts";
import type { RawRecord } from "./records.ts";
import { Registry, RegistryError } from "./registry.ts";

export interface RecordData extends Data {
  topic: string;
  partition: number;
  offset: number;
  timestamp: string;
  headers: Record<string, string | null>[];
}

export interface Decoded {
  data: RecordData;
  /** Why it could not be decoded. The key or value at fault is then there as text. */
  error?: string;
  /** The header filter that it did not pass. */
  filteredBy?: string;
}

export type Decoder = (partition: Partition, records: RawRecord[]) => MaybePromise<Decoded[]>;

export function createDecoder(config: ReadConfig, host: Host, signal: AbortSignal): Decoder {
  const registry = new Registry(host, config.serdeProperties, signal);
  const filters = Object.entries(config.headerFilters ?? {});
  let lastTime = { given: "", iso: "" };

  function decodePart(
    decoded: Decoded,
    part: "key" | "value",
    bytes: Buffer | null,
    format: FormatName,
  ): MaybePromise<unknown> {
    const { data } = decoded;
    if (bytes === null) return undefined;
    // Text cannot hold every sequence of bytes, and nothing that is committed may be lost.
    const keepAsText = (): void => {
      data[part] = bytes.toString();
      if (!isUtf8(bytes)) data[`${part}Base64`] = bytes.toString("base64");
    };
    const fail = (error: unknown): void => {
      if (error instanceof RegistryError) throw error;
      keepAsText();
      const where = `offset ${data.offset} of ${data.topic}/${data.partition}`;
      decoded.error ??= `The ${part} at ${where} cannot be read as ${format}: ${describeError(error)}.`;
    };
    const keep = (value: Value): void => {
      data[part] = value;
    };
    if (format === "STRING" || decoded.filteredBy) return keepAsText();
    if (format === "AVRO") return registry.read(bytes).then(keep, fail);
    try {
      return keep(FORMATS[format].read(bytes, host.settings.maxJsonDepth));
    } catch (error) {
      return fail(error);
    }
  }

  return ({ topic, partition }, records) =>
    mapInOrder(records, ({ key, value, offset, timestamp, headers: rawHeaders }) => {
      if (timestamp !== lastTime.given) lastTime = { given: timestamp, iso: isoOf(timestamp) };
      const headers = listHeaders(rawHeaders, "utf8");
      const data: RecordData = {
        key: null,
        value: null,
        topic,
        partition,
        offset: Number(offset),
        timestamp: lastTime.iso,
        headers,
      };
      if (headers.length > 0 && !areText(rawHeaders)) data.headersBase64 = listHeaders(rawHeaders, "base64");
      const unmet = filters.find(([name, wanted]) => headers.findLast((header) => name in header)?.[name] !== wanted);
      const decoded: Decoded = { data, filteredBy: unmet?.[0] };
      return andThen(decodePart(decoded, "key", key, config.keyDeserializer), () =>
        andThen(decodePart(decoded, "value", value, config.valueDeserializer), () => decoded),
      );
    });
}

/** A producer may write any number there, and one past the year 9999 must not stop the partition. */
function isoOf(timestamp: string): string {
  return new Date(Math.min(Number(timestamp), Date.UTC(9999, 11, 31))).toISOString();
}

function listHeaders(headers: RawRecord["headers"], encoding: "utf8" | "base64"): RecordData["headers"] {
  const list: RecordData["headers"] = [];
  for (const name in headers) {
    for (const value of [headers[name]].flat()) {
      list.push({ [name]: Buffer.isBuffer(value) ? value.toString(encoding) : null });
    }
  }
  return list;
}

function areText(headers: RawRecord["headers"]): boolean {
  const values = Object.values(headers).flat();
  return values.every((value) => !Buffer.isBuffer(value) || isUtf8(value));
}
