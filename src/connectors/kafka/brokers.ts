// The requests that reading needs. kafkajs's own consumer is not used: it cannot read without a group, assigns only
// its leader's topics, lets aborted records through, and restarts or stops without telling.

import type { Broker, Cluster } from "kafkajs";
import { wholeMatcher } from "../../model/patterns.ts";
import { type Client, errorType } from "./client.ts";
import { loadKafkaJs } from "./library.ts";
import { committedRecords, type Fetched, type FetchedPartition } from "./records.ts";

export interface Partition {
  topic: string;
  partition: number;
  leader: number;
}

/** By their names, or all whose whole name matches a regular expression. */
export type Topics = readonly string[] | { pattern: string };

/** Offsets by `partitionKey`. */
export type Offsets = Map<string, number>;

export const EARLIEST = -2;
export const LATEST = -1;

const COORDINATOR_TYPES = { group: 0, transaction: 1 };

export function partitionKey({ topic, partition }: Pick<Partition, "topic" | "partition">): string {
  return `${topic}/${partition}`;
}

/** The shape in which every request lists partitions. */
export function byTopic<Item extends Pick<Partition, "topic" | "partition">, Fields>(
  items: readonly Item[],
  fields: (item: Item) => Fields,
): { topic: string; partitions: (Fields & { partition: number })[] }[] {
  return [...Map.groupBy(items, ({ topic }) => topic)].map(([topic, own]) => ({
    topic,
    partitions: own.map((item) => ({ partition: item.partition, ...fields(item) })),
  }));
}

export function offsetsIn(topics: { topic: string; partitions: { partition: number; offset: string }[] }[]): Offsets {
  const entries = topics.flatMap(({ topic, partitions }) =>
    partitions.map(({ partition, offset }) => [partitionKey({ topic, partition }), Number(offset)] as const),
  );
  return new Map(entries.filter(([, offset]) => offset >= 0));
}

interface FetchedTopic {
  topicName: string;
  partitions: FetchedPartition[];
}

interface UntypedCluster {
  brokerPool: { findConnectedBroker(): Promise<Broker> };
}

interface UntypedBroker {
  findGroupCoordinator(request: object): Promise<{ coordinator: { nodeId: number } }>;
  listOffsets(request: object): Promise<{ responses: Parameters<typeof offsetsIn>[0] }>;
}

export class Brokers {
  readonly cluster: Cluster;
  private readonly isolationLevel: number;

  constructor(readonly client: Client) {
    const { properties, kafka } = client;
    let cluster!: Cluster;
    // An assigner is the one public place where kafkajs hands out its connections.
    kafka.consumer({
      groupId: "unused",
      allowAutoTopicCreation: properties["allow.auto.create.topics"] === "true",
      partitionAssigners: [
        (parts) => {
          cluster = parts.cluster;
          return loadKafkaJs().PartitionAssigners.roundRobin(parts);
        },
      ],
    });
    this.cluster = cluster;
    this.isolationLevel = properties["isolation.level"] === "read_committed" ? 1 : 0;
  }

  /** Also learns anew which brokers there are. */
  async connect(): Promise<void> {
    await this.cluster.connect();
    await this.cluster.refreshMetadata();
  }

  /** The partitions of those of the topics that exist, in order. */
  async partitionsOf(topics: Topics): Promise<Partition[]> {
    const broker = await this.anyBroker();
    // Asked together, one topic that is missing would fail them all. No name at all asks for every topic.
    const asks = "pattern" in topics ? [[]] : topics.map((topic) => [topic]);
    const answers = await Promise.all(
      asks.map((names) =>
        broker.metadata(names).catch((error: unknown) => {
          if (errorType(error) === "UNKNOWN_TOPIC_OR_PARTITION") return { topicMetadata: [] };
          throw error;
        }),
      ),
    );
    return answers
      .flatMap(({ topicMetadata }) => topicMetadata)
      .filter(({ topic }) => !("pattern" in topics) || (!topic.startsWith("__") && wholeMatcher(topics.pattern)(topic)))
      .flatMap(({ topic, partitionMetadata }) =>
        partitionMetadata.map(({ partitionId, leader }) => ({ topic, partition: partitionId, leader })),
      )
      .sort((first, second) => first.topic.localeCompare(second.topic) || first.partition - second.partition);
  }

  /** The first offset at or after a time, EARLIEST or LATEST. A partition with no record that late is left out. */
  async offsetsAt(partitions: readonly Partition[], timestamp: number): Promise<Offsets> {
    const asks = [...Map.groupBy(partitions, ({ leader }) => leader)].map(async ([leader, own]) => {
      const broker = (await this.broker(leader)) as unknown as UntypedBroker;
      const topics = byTopic(own, () => ({ timestamp }));
      return (await broker.listOffsets({ isolationLevel: this.isolationLevel, topics })).responses;
    });
    return offsetsIn((await Promise.all(asks)).flat());
  }

  /**
   * Reads on from `positions`, in partitions that share a leader. It waits a moment if there is nothing.
   * A partition may come back empty though it has more.
   */
  async fetch(partitions: readonly Partition[], positions: Offsets): Promise<Fetched[]> {
    const { properties } = this.client;
    const positionOf = (partition: Partition): number => positions.get(partitionKey(partition)) ?? 0;
    const maxBytes = properties["max.partition.fetch.bytes"];
    const broker = await this.broker(partitions[0]?.leader ?? -1);
    const { responses } = await broker.fetch({
      isolationLevel: this.isolationLevel,
      maxWaitTime: properties["fetch.max.wait.ms"],
      minBytes: properties["fetch.min.bytes"],
      maxBytes: properties["fetch.max.bytes"],
      topics: byTopic(partitions, (partition) => ({ fetchOffset: String(positionOf(partition)), maxBytes })),
    });

    const asked = new Map(partitions.map((partition) => [partitionKey(partition), partition]));
    return (responses as FetchedTopic[]).flatMap(({ topicName: topic, partitions: answers }) =>
      answers.flatMap((answer) => {
        const partition = asked.get(partitionKey({ topic, partition: answer.partition }));
        return partition ? committedRecords(partition, answer, positionOf(partition)) : [];
      }),
    );
  }

  // kafkajs's own way of finding it hides why a broker refused.
  async coordinatorOf(kind: keyof typeof COORDINATOR_TYPES, id: string): Promise<Broker> {
    const broker = (await this.anyBroker()) as unknown as UntypedBroker;
    const { coordinator } = await broker.findGroupCoordinator({
      groupId: id,
      coordinatorType: COORDINATOR_TYPES[kind],
    });
    return this.broker(coordinator.nodeId);
  }

  private anyBroker(): Promise<Broker> {
    return (this.cluster as unknown as UntypedCluster).brokerPool.findConnectedBroker();
  }

  private broker(nodeId: number): Promise<Broker> {
    return this.cluster.findBroker({ nodeId: String(nodeId) });
  }
}
