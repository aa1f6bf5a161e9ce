import { z } from "zod";
import { checkAwsConnection } from "../../connectors/aws.ts";
import { openSqs } from "../../connectors/sqs.ts";
import { SqsPoll, sqsPollConfig } from "../../connectors/sqs-reading.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import { printRows } from "../../model/rows.ts";
import type { TaskFiles } from "../../plugin/ports.ts";
import { defineTask } from "../../plugin/task.ts";

export const sqsConsume = defineTask({
  type: "aws.sqs.Consume",
  summary: "Reads messages from an SQS queue into a row file.",
  config: sqsPollConfig,
  output: z.object({
    count: z.int().describe("How many messages were read."),
    uri: z.string().describe("A row file with one message's body to a row."),
  }),
  examples: [
    { title: "Empty a queue", config: { queueUrl: "https://sqs.eu-central-1.amazonaws.com/123456789012/orders" } },
  ],
  check: checkAwsConnection,

  async run({ config, host, files, signal, once, log }) {
    const poll = new SqsPoll(await openSqs(host, config, config.queueUrl, signal), config, host);
    const stored: { uri: string; count: number }[] = [];
    try {
      for (let more = true; more;) {
        const name = `part-${stored.length + 1}.ion`;
        // Messages are deleted only once their file is known to the execution for good.
        const { receipts, mayHaveMore, ...part } = await once(name, async () => {
          const round = poll.round();
          const { uri } = await files.write(name, printRows(round.rows));
          const problem = round.undecoded[0]?.error;
          const fix = "Use serdeType STRING. It stays in the queue.";
          if (problem) throw new TriplineError("sqs.undecodable", { problem, fix });
          return { uri, count: round.decoded.length, receipts: round.receipts, mayHaveMore: round.mayHaveMore };
        });
        stored.push(part);
        await poll.settle(receipts);
        more = mayHaveMore;
      }
    } catch (error) {
      // Failing now would lose the messages that are already deleted.
      if (stored.length === 0 || signal.aborted) throw error;
      log("WARN", `Stopped early, and goes on with what it has read. ${describeError(error)}`);
    }

    const parts = stored.map(({ uri }) => uri);
    const uri = parts.length === 1 ? parts[0] : (await files.write("messages.ion", joined(parts, files))).uri;
    return { count: stored.reduce((sum, { count }) => sum + count, 0), uri };
  },
});

async function* joined(uris: string[], files: TaskFiles): AsyncGenerator<Uint8Array> {
  for (const uri of uris) yield* await files.read(uri);
}
