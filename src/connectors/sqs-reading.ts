// What the SQS triggers and the Consume task share.
import { z } from "zod";
import { parseJson } from "../model/json.ts";
import { describeError } from "../model/problem.ts";
import type { Value } from "../model/value.ts";
import { duration } from "../plugin/fields.ts";
import type { Host } from "../plugin/ports.ts";
import { awsConnectionFields } from "./aws.ts";
import type { SqsMessage, SqsQueue } from "./sqs.ts";

export const sqsQueueConfig = z.strictObject({
  ...awsConnectionFields,
  queueUrl: z.url({ protocol: /^https?$/ }).describe("The queue. It must already exist."),
});

export const sqsReadConfig = sqsQueueConfig.extend({
  serdeType: z.enum(["STRING", "JSON"]).default("STRING").describe("How a message's body is read."),
  autoDelete: z.boolean().default(true).describe("Deletes each message once it is stored."),
  visibilityTimeout: z
    .int()
    .min(1)
    .max(43_200)
    .default(30)
    .describe("Seconds until a message that was not deleted comes back."),
});

export const sqsPollConfig = sqsReadConfig.extend({
  maxRecords: z.int().min(1).default(10_000).describe("Most messages to take. It takes fewer if the queue runs empty."),
  maxDuration: duration().optional().describe("Reading stops after this long."),
});

type PollConfig = z.output<typeof sqsPollConfig>;

/** The body's value, or its text and why that is all there is. */
export function readBody(
  { id, body }: SqsMessage,
  serdeType: PollConfig["serdeType"],
  host: Host,
): { value: Value; error?: string } {
  if (serdeType === "STRING") return { value: body };
  try {
    return { value: parseJson(body.trim(), host.settings.maxJsonDepth) };
  } catch (error) {
    return { value: body, error: `Message ${id} is not JSON: ${describeError(error)}.` };
  }
}

export type Receipt = Pick<SqsMessage, "id" | "receipt">;

/**
 * Takes messages in rounds. Those of a round must be stored and deleted before the next: before they come back, and
 * because a FIFO queue gives no more of a group until then.
 */
export class SqsPoll {
  private readonly taken = new Set<string>();
  private readonly startedAt = performance.now();

  constructor(
    private readonly queue: SqsQueue,
    private readonly config: PollConfig,
    private readonly host: Host,
    /** Those of the ids that an earlier poll stored. */
    private readonly alreadyStored: (ids: string[]) => Promise<Set<string>> = async () => new Set(),
  ) {}

  round(): Round {
    const tally: Tally = { receipts: [], decoded: [], undecoded: [], mayHaveMore: true };
    return Object.assign(tally, { rows: this.fill(tally) });
  }

  /** Ends a round, also one that was stored before a crash. */
  async settle(receipts: Receipt[]): Promise<void> {
    for (const { id } of receipts) this.taken.add(id);
    if (this.config.autoDelete) await this.queue.delete(receipts);
  }

  private async *fill(round: Tally): AsyncGenerator<Value> {
    const { maxRecords, maxDuration = Infinity, visibilityTimeout, serdeType, queueUrl } = this.config;
    const endsAt = performance.now() + (visibilityTimeout * 1000) / 2;
    const isOver = (): boolean => this.taken.size >= maxRecords || performance.now() - this.startedAt >= maxDuration;
    do {
      const wanted = {
        maxMessages: maxRecords - this.taken.size,
        waitSeconds: 1,
        visibilitySeconds: visibilityTimeout,
      };
      const received = await this.queue.receive(wanted);
      const stored = await this.alreadyStored(received.map(({ id }) => id));
      const before = this.taken.size;
      for (const message of received) {
        const { id, receipt } = message;
        const isRepeat = this.taken.has(id) || stored.has(id);
        round.receipts.push({ id, receipt });
        this.taken.add(id);
        if (isRepeat) continue;
        const { value, error } = readBody(message, serdeType, this.host);
        if (error) {
          round.undecoded.push({ id, value, error });
          continue;
        }
        round.decoded.push(id);
        yield value;
      }
      if (this.taken.size > before) continue;
      round.mayHaveMore = queueUrl.endsWith(".fifo") && received.length === 0 && round.receipts.length > 0;
      return;
    } while (!isOver() && performance.now() < endsAt);
    round.mayHaveMore = !isOver();
  }
}

/** Its tally is complete once `rows` has been read to its end. */
export interface Round extends Tally {
  rows: AsyncIterable<Value>;
}

interface Tally {
  receipts: Receipt[];
  /** The ids of the messages in `rows`. */
  decoded: string[];
  undecoded: { id: string; value: Value; error: string }[];
  mayHaveMore: boolean;
}
