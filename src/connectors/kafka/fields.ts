import { z } from "zod";
import { parseDate } from "../../model/dates.ts";
import { wholeMatcher } from "../../model/patterns.ts";
import { TriplineError } from "../../model/problem.ts";
import type { CheckContext } from "../../plugin/definition.ts";
import { duration, readText } from "../../plugin/fields.ts";
import { FORMAT_NAMES } from "./formats.ts";
import { checkProperties, propertiesField } from "./properties.ts";
import { checkSerdeProperties, serdePropertiesField } from "./registry.ts";
import type { Selection } from "./subscription.ts";

export const formatField = z.enum(FORMAT_NAMES).default("STRING");

export const connectionFields = { properties: propertiesField, serdeProperties: serdePropertiesField };

function wholeNamePattern(pattern: string): { pattern: string } {
  try {
    wholeMatcher(pattern);
    return { pattern };
  } catch (cause) {
    throw new TriplineError("kafka.bad-pattern", { problem: `"${pattern}" is not a regular expression.`, cause });
  }
}

/** The keys of everything that reads from Kafka. */
export const readConfig = z.strictObject({
  ...connectionFields,
  topic: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .optional()
    .describe("One topic, or a list."),
  topicPattern: readText("regular expression", wholeNamePattern)
    .optional()
    .describe("Instead, every topic whose whole name matches, also those made later."),
  groupId: z.string().min(1).optional().describe("The consumer group. By default a trigger has one of its own."),
  partitions: z.array(z.int().min(0)).min(1).optional().describe("Only these, from their start unless `since` is set."),
  since: readText("date", (text) => parseDate(text).time)
    .optional()
    .describe("Where the group has no offset yet, begins at this time."),
  keyDeserializer: formatField.describe("How keys are read. Bytes come as base64."),
  valueDeserializer: formatField.describe("How values are read."),
  headerFilters: z
    .record(z.string(), z.string())
    .optional()
    .describe("The last header of each name must have this value."),
  groupType: z.literal("CONSUMER").optional().describe("Share groups are not supported."),
});

export type ReadConfig = z.output<typeof readConfig>;

/** The keys that end one poll. */
export const pollFields = {
  maxRecords: z.int().min(1).optional().describe("Most records in one file. By default all that are there."),
  maxDuration: duration().optional().describe("Reading stops after this long."),
  pollDuration: duration().prefault("PT5S").describe("How long to wait for a first record."),
};

export function checkConnection({ given, report }: CheckContext<unknown>): void {
  checkProperties(given, report);
  checkSerdeProperties(given, report);
  if (Object.values(given).includes("AVRO") && given.serdeProperties === undefined) {
    const fix = "Set schema.registry.url in serdeProperties.";
    report({ code: "kafka.no-registry", path: [], problem: "AVRO needs a schema registry.", fix });
  }
}

export function checkRead(context: CheckContext<unknown>): void {
  const { given, report } = context;
  checkConnection(context);
  if ((given.topic === undefined) !== (given.topicPattern === undefined)) return;
  const problem = 'It needs exactly one of "topic" and "topicPattern".';
  report({ code: "kafka.topic", path: ["topicPattern"], problem, fix: "Name the topics in one of the two." });
}

export function selectionOf({
  topic = [],
  topicPattern,
  partitions,
  groupId,
  since,
  properties,
}: ReadConfig): Selection {
  const topics = topicPattern ?? [...new Set([topic].flat())];
  return { topics, partitions, since, groupId: groupId ?? properties["group.id"] };
}
