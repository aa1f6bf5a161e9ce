import { z } from "zod";
import { createDecoder } from "../../connectors/kafka/decode.ts";
import { Drain, rowOf } from "../../connectors/kafka/drain.ts";
import { checkRead, pollFields, readConfig, selectionOf } from "../../connectors/kafka/fields.ts";
import { readProperties } from "../../connectors/kafka/properties.ts";
import { Subscription } from "../../connectors/kafka/subscription.ts";
import { TriplineError } from "../../model/problem.ts";
import { printRows } from "../../model/rows.ts";
import type { Data } from "../../model/value.ts";
import { defineTask, type TaskContext } from "../../plugin/task.ts";

const config = readConfig.extend({
  ...pollFields,
  onSerdeError: z
    .strictObject({ type: z.enum(["SKIPPED", "STORE"]).describe("Either way they are kept, at `errorsUri`.") })
    .optional()
    .describe("Goes on past records that cannot be decoded. Without it they fail the task."),
});

type Config = z.output<typeof config>;

export const kafkaConsume = defineTask({
  type: "kafka.Consume",
  summary: "Reads records from Kafka into a row file: a group's new ones, or without `groupId` all from the start.",
  config,
  output: z.object({
    messagesCount: z.int().describe("How many records were read."),
    uri: z.string().describe("A row file. Each row has the fields that `kafka.RealtimeTrigger` gives."),
    errorsUri: z
      .string()
      .optional()
      .describe("A row file of the records that could not be decoded, if there were any."),
  }),
  examples: [
    { title: "Export a topic", config: { topic: "orders", properties: { "bootstrap.servers": "kafka:9092" } } },
  ],
  check: checkRead,

  run(context) {
    const { config, signal } = context;
    const opening = { properties: readProperties(config.properties), selection: selectionOf(config), signal };
    return Subscription.use(opening, (subscription) => consume(context, subscription));
  },
});

async function consume(
  { config, host, files, signal, once, log }: TaskContext<Config>,
  subscription: Subscription,
): Promise<Data> {
  const assignment = await subscription.persist(() => subscription.assign());
  for (const gap of subscription.gaps.values()) log("WARN", gap);

  // The offsets are committed only once the file is known to the execution for good.
  const { reached, ...outputs } = await once("read", async () => {
    const drain = new Drain(subscription, assignment, createDecoder(config, host, signal), config);
    const { uri } = await files.write("messages.ion", printRows(drain.rows()));
    const problem = drain.undecoded[0]?.error;
    if (problem && !config.onSerdeError) {
      const fix = "Change the deserializer, or set onSerdeError to go past such records.";
      throw new TriplineError("kafka.undecodable", { problem, fix });
    }
    if (problem) log("WARN", `${drain.undecoded.length} of the records could not be decoded. ${problem}`);
    const errors = problem ? await files.write("errors.ion", printRows(drain.undecoded.map(rowOf))) : undefined;
    return { messagesCount: drain.count, uri, errorsUri: errors?.uri, reached: Object.fromEntries(drain.reached) };
  });
  await subscription.persist(async () => {
    await subscription.group?.share(assignment.all);
    await subscription.group?.commit(new Map(Object.entries(reached)));
  });
  return outputs;
}
