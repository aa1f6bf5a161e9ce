import { z } from "zod";
import { checkConnection, connectionFields, formatField } from "../../connectors/kafka/fields.ts";
import { FORMATS, type FormatName } from "../../connectors/kafka/formats.ts";
import { type OutgoingRecord, produce } from "../../connectors/kafka/produce.ts";
import { readProperties } from "../../connectors/kafka/properties.ts";
import { Registry, RegistryError } from "../../connectors/kafka/registry.ts";
import { anyValue, messagesField, messagesIn } from "../../connectors/message-source.ts";
import { parseDate } from "../../model/dates.ts";
import { textOf } from "../../model/json.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import { isData, type Value } from "../../model/value.ts";
import { defineTask, type TaskContext } from "../../plugin/task.ts";

const config = z.strictObject({
  ...connectionFields,
  topic: z.string().min(1).optional().describe("Where the records go. Without it, each record names its own."),
  from: messagesField.describe(
    "A record, a list of them or a row file's URI. Each has `key`, `value`, and may have `topic`, `partition`, `timestamp` and `headers`.",
  ),
  keySerializer: formatField.describe("How keys are written. Bytes are given as base64."),
  valueSerializer: formatField.describe("How values are written."),
  keyAvroSchema: z.string().optional().describe("For AVRO keys. It is registered as `<topic>-key`."),
  valueAvroSchema: z.string().optional().describe("For AVRO values. It is registered as `<topic>-value`."),
  transactional: z.boolean().default(true).describe("Readers see all of the records or none."),
});

type Context = TaskContext<z.output<typeof config>>;

const headerMap = z.record(z.string(), anyValue);

const record = z
  .object({
    key: anyValue.optional(),
    value: anyValue.optional(),
    topic: z.string().nullish(),
    partition: z.coerce.number().int().min(0).nullish(),
    timestamp: anyValue.optional(),
    headers: z.union([headerMap.transform((one) => [one]), z.array(headerMap)]).nullish(),
  })
  // A row of other columns would otherwise be sent as a tombstone.
  .refine(({ key, value }) => key !== undefined || value !== undefined, { path: ["value"], message: "it is missing" });

export const kafkaProduce = defineTask({
  type: "kafka.Produce",
  summary: "Sends records to Kafka.",
  config,
  output: z.object({ messagesCount: z.int().describe("How many records were sent.") }),
  examples: [
    {
      title: "Announce an order",
      config: {
        topic: "orders",
        properties: { "bootstrap.servers": "kafka:9092" },
        from: { key: "{{ trigger.body.id }}", value: "{{ trigger.body }}" },
        valueSerializer: "JSON",
      },
    },
  ],
  check: checkConnection,

  async run(context) {
    const { config, host, info, signal } = context;
    // One record is all or nothing by itself, and then the connection can be used again.
    const transactionalId = config.transactional && !isData(config.from) ? `tripline-${info.taskRunId}` : undefined;
    const properties = readProperties(config.properties);
    return { messagesCount: await produce(host, { properties, records: recordsOf(context), transactionalId, signal }) };
  },
});

async function* recordsOf(context: Context): AsyncGenerator<OutgoingRecord> {
  const { config } = context;
  const writeKey = writerFor(context, "key", config.keySerializer, config.keyAvroSchema);
  const writeValue = writerFor(context, "value", config.valueSerializer, config.valueAvroSchema);
  const isFile = typeof config.from === "string" && config.from.includes("kestra://");
  for await (const row of messagesIn(config.from, context, record)) {
    // Rows that were read from Kafka name the topic and partition that they came from.
    const isCopy = isFile && config.topic !== undefined && row.topic != null && row.topic !== config.topic;
    const topic = isCopy ? config.topic : (row.topic ?? config.topic);
    if (topic === undefined) {
      throw new TriplineError("kafka.no-topic", { problem: "A record has no topic.", fix: 'Set "topic" on the task.' });
    }
    yield {
      topic,
      key: await writeKey(topic, row.key),
      value: await writeValue(topic, row.value),
      partition: isCopy ? undefined : (row.partition ?? undefined),
      timestamp: row.timestamp == null ? undefined : timeOf(textOf(row.timestamp)),
      headers: row.headers ? headerLists(row.headers) : undefined,
    };
  }
}

function timeOf(text: string): string {
  return /^\d{12,}$/.test(text) ? text : String(parseDate(text).time);
}

function headerLists(maps: Record<string, Value>[]): Record<string, string[]> {
  const lists = new Map<string, string[]>();
  for (const [name, value] of maps.flatMap(Object.entries))
    lists.set(name, [...(lists.get(name) ?? []), textOf(value ?? "")]);
  return Object.fromEntries(lists);
}

function writerFor(
  { config, host, signal }: Context,
  part: "key" | "value",
  format: FormatName,
  schema: string | undefined,
): (topic: string, value: Value | undefined) => Promise<Buffer | null> {
  const avroWriters = new Map<string, (value: Value) => Buffer>();
  async function avroWriter(topic: string): Promise<(value: Value) => Buffer> {
    if (schema === undefined) throw new Error(`"${part}AvroSchema" is not set`);
    const writer =
      avroWriters.get(topic) ??
      (await new Registry(host, config.serdeProperties, signal).writer(`${topic}-${part}`, schema));
    avroWriters.set(topic, writer);
    return writer;
  }

  return async (topic, value) => {
    if (value == null) return null;
    try {
      return (format === "AVRO" ? await avroWriter(topic) : FORMATS[format].write)(value);
    } catch (cause) {
      if (cause instanceof RegistryError) throw cause;
      const problem = `A record's ${part} cannot be written as ${format}: ${describeError(cause)}.`;
      throw new TriplineError("kafka.unwritable", {
        problem,
        fix: `Check "${part}Serializer" against the data.`,
        cause,
      });
    }
  };
}
