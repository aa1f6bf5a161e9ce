import type { Producer, ProducerBatch, Sender, Transaction } from "kafkajs";
import type { Host } from "../../plugin/ports.ts";
import { boundedBatches } from "../bounded-batches.ts";
import { type Client, openClient } from "./client.ts";
import { loadKafkaJs } from "./library.ts";
import type { Properties } from "./properties.ts";
import { beginTransaction } from "./transaction.ts";

/** More than a record's framing takes. */
const RECORD_OVERHEAD_BYTES = 40;
const IDLE_MS = 60_000;
const COMPRESSIONS = { none: "None", gzip: "GZIP", snappy: "Snappy", lz4: "LZ4", zstd: "ZSTD" } as const;

export interface OutgoingRecord {
  topic: string;
  key: Buffer | null;
  value: Buffer | null;
  partition?: number;
  timestamp?: string;
  headers?: Record<string, string[]>;
}

export interface Production {
  properties: Properties;
  records: AsyncIterable<OutgoingRecord>;
  /** Sends all of the records or none. A second run under the same id aborts what the first left open. */
  transactionalId?: string;
  signal: AbortSignal;
}

interface Connection {
  client: Client;
  producer: Producer;
}

/** Sends the records in order, and gives their number. */
export async function produce(
  host: Host,
  { properties, records, transactionalId, signal }: Production,
): Promise<number> {
  const pool = host.shared(createPool);
  const key = transactionalId === undefined ? JSON.stringify(properties) : undefined;
  const connection = pool.take(key) ?? (await connect(properties, transactionalId));
  const { client, producer } = connection;
  signal.addEventListener("abort", client.close);
  try {
    signal.throwIfAborted();
    await producer.connect();
    const transaction = transactionalId && (await beginTransaction(client, producer, transactionalId));
    const sent = transaction
      ? await sendInTransaction(transaction, records, properties)
      : await sendAll(producer, records, properties);
    pool.giveBack(key, connection);
    return sent;
  } catch (error) {
    client.close();
    throw client.explain("send to Kafka", error);
  } finally {
    signal.removeEventListener("abort", client.close);
  }
}

async function connect(properties: Properties, transactionalId: string | undefined): Promise<Connection> {
  const client = await openClient(properties);
  const producer = client.kafka.producer({
    transactionalId,
    idempotent: transactionalId !== undefined,
    transactionTimeout: properties["transaction.timeout.ms"],
    // It hashes keys as the Java client does.
    createPartitioner: loadKafkaJs().Partitioners.DefaultPartitioner,
    // A transaction's coordinator may still be busy with the last one.
    retry: { retries: properties.retries + (transactionalId ? 5 : 0), initialRetryTime: 100, maxRetryTime: 1000 },
  });
  return { client, producer };
}

async function sendInTransaction(
  transaction: Transaction,
  records: AsyncIterable<OutgoingRecord>,
  properties: Properties,
): Promise<number> {
  try {
    const sent = await sendAll(transaction, records, { ...properties, acks: "all" });
    await transaction.commit();
    return sent;
  } catch (error) {
    // If this fails too, the broker aborts it when it times out.
    await transaction.abort().catch(() => undefined);
    throw error;
  }
}

async function sendAll(
  sender: Sender,
  records: AsyncIterable<OutgoingRecord>,
  properties: Properties,
): Promise<number> {
  const options: ProducerBatch = {
    acks: properties.acks === "all" ? -1 : Number(properties.acks),
    compression: loadKafkaJs().CompressionTypes[COMPRESSIONS[properties["compression.type"]]],
    timeout: properties["request.timeout.ms"],
  };
  let sent = 0;
  for await (const batch of boundedBatches(records, { maxBytes: properties["max.request.size"], sizeOf })) {
    const topicMessages = [...Map.groupBy(batch, ({ topic }) => topic)].map(([topic, messages]) => ({
      topic,
      messages,
    }));
    await sender.sendBatch({ ...options, topicMessages });
    sent += batch.length;
  }
  return sent;
}

function sizeOf({ key, value, headers }: OutgoingRecord): number {
  const headerBytes = headers ? Buffer.byteLength(JSON.stringify(headers)) : 0;
  return RECORD_OVERHEAD_BYTES + (key?.length ?? 0) + (value?.length ?? 0) + headerBytes;
}

/** Connections that no task is using, by their properties. Each serves one task at a time, so an abort can cut it. */
class Pool {
  private readonly idle = new Set<Connection & { key: string; timer: NodeJS.Timeout }>();

  take(key: string | undefined): Connection | undefined {
    const entry = [...this.idle].findLast((each) => each.key === key);
    if (entry) this.idle.delete(entry);
    clearTimeout(entry?.timer);
    return entry;
  }

  giveBack(key: string | undefined, { client, producer }: Connection): void {
    if (key === undefined) {
      client.close();
      return;
    }
    const expire = (): void => {
      this.idle.delete(entry);
      client.close();
    };
    const entry = { client, producer, key, timer: setTimeout(expire, IDLE_MS).unref() };
    this.idle.add(entry);
  }

  [Symbol.dispose](): void {
    for (const { client } of this.idle) client.close();
  }
}

const createPool = (): Pool => new Pool();
