import type { Broker } from "kafkajs";
import { type Brokers, byTopic, type Offsets, offsetsIn, type Partition, partitionKey } from "./brokers.ts";
import { errorType } from "./client.ts";
import { loadKafkaJs } from "./library.ts";

/** The Java client's default too, so that a group can be taken over while its old members still run. */
const PROTOCOL = "range";

interface Member {
  memberId: string;
  memberMetadata: Buffer;
}

/** With the requests that kafkajs has but does not declare. */
interface Coordinator extends Broker {
  joinGroup(request: object): Promise<{ generationId: number; memberId: string; leaderId: string; members: Member[] }>;
  syncGroup(request: object): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: object): Promise<unknown>;
  leaveGroup(request: object): Promise<unknown>;
}

interface Membership {
  groupGenerationId: number;
  share: Set<string>;
  /** What was asked for. When that changes, the group has to share out again. */
  wanted: string;
}

/** This reader's place in a consumer group, which shares out partitions and keeps their offsets. */
export class Group {
  /** Called when this member has lost its share, and must ask for one again. */
  onLost: ((error: unknown) => void) | undefined;
  private coordinator: Coordinator | undefined;
  private memberId = "";
  private membership: Membership | undefined;
  private heartbeat: NodeJS.Timeout | undefined;

  constructor(
    private readonly brokers: Brokers,
    private readonly groupId: string,
    private readonly onlyPartitions: readonly number[] | undefined,
  ) {}

  /** Those of the partitions that are this member's to read. It joins only if it has to. */
  async share(partitions: readonly Partition[]): Promise<Partition[]> {
    const wanted = partitions.map(partitionKey).join();
    const membership = this.membership?.wanted === wanted ? this.membership : await this.join(partitions, wanted);
    return partitions.filter((partition) => membership.share.has(partitionKey(partition)));
  }

  async committed(partitions: readonly Partition[]): Promise<Offsets> {
    if (partitions.length === 0) return new Map();
    const topics = byTopic(partitions, () => ({}));
    const { responses } = await (await this.findCoordinator()).offsetFetch({ groupId: this.groupId, topics } as never);
    return offsetsIn(responses);
  }

  async commit(offsets: Offsets): Promise<void> {
    if (offsets.size === 0) return;
    const entries = [...offsets].map(([key, offset]) => {
      const [topic = "", partition] = key.split("/");
      return { topic, partition: Number(partition), offset: String(offset) };
    });
    const topics = byTopic(entries, ({ offset }) => ({ offset }));
    await (await this.findCoordinator()).offsetCommit({ ...this.identity(), topics });
  }

  /** After any error, nothing that was known about the group is trusted. */
  reset(error: unknown): void {
    clearTimeout(this.heartbeat);
    this.membership = undefined;
    this.coordinator = undefined;
    if (errorType(error) === "UNKNOWN_MEMBER_ID") this.memberId = "";
  }

  /** Lets the others have its share at once, rather than after the session's timeout. */
  async leave(): Promise<void> {
    const { groupId, memberId, coordinator } = this;
    this.reset(undefined);
    if (memberId) await (coordinator ?? (await this.findCoordinator())).leaveGroup({ groupId, memberId });
  }

  private async join(partitions: readonly Partition[], wanted: string): Promise<Membership> {
    const { MemberMetadata, MemberAssignment } = loadKafkaJs().AssignerProtocol;
    const { properties } = this.brokers.client;
    const { groupId } = this;
    this.reset(undefined);
    const coordinator = await this.findCoordinator();
    const topics = [...new Set(partitions.map(({ topic }) => topic))];
    const userData = Buffer.from(this.onlyPartitions ? `partitions ${this.onlyPartitions.join(" ")}` : "");
    const { generationId, memberId, leaderId, members } = await coordinator.joinGroup({
      groupId,
      memberId: this.memberId,
      sessionTimeout: properties["session.timeout.ms"],
      rebalanceTimeout: properties["max.poll.interval.ms"],
      groupProtocols: [{ name: PROTOCOL, metadata: MemberMetadata.encode({ version: 0, topics, userData }) }],
    });
    this.memberId = memberId;
    const groupAssignment = leaderId === memberId ? await this.shareOut(members) : [];
    const { memberAssignment } = await coordinator.syncGroup({ groupId, generationId, memberId, groupAssignment });

    const assigned = Object.entries(MemberAssignment.decode(memberAssignment)?.assignment ?? {});
    const share = assigned.flatMap(([topic, own]) => own.map((partition) => partitionKey({ topic, partition })));
    this.membership = { groupGenerationId: generationId, share: new Set(share), wanted };
    this.beatLater(this.membership, coordinator);
    return this.membership;
  }

  /** Each partition goes to one of the members that asked for it, so members may read different topics. */
  private async shareOut(members: Member[]): Promise<{ memberId: string; memberAssignment: Buffer }[]> {
    const { MemberMetadata, MemberAssignment } = loadKafkaJs().AssignerProtocol;
    const readers = members.map(({ memberId, memberMetadata }) => {
      const { topics = [], userData } = MemberMetadata.decode(memberMetadata) ?? {};
      const [label, ...only] = String(userData).split(" ");
      return {
        memberId,
        topics,
        only: label === "partitions" ? only.map(Number) : undefined,
        share: [] as Partition[],
      };
    });
    for (const each of await this.brokers.partitionsOf([...new Set(readers.flatMap(({ topics }) => topics))])) {
      const willing = readers.filter(
        ({ topics, only }) => topics.includes(each.topic) && (only?.includes(each.partition) ?? true),
      );
      willing.sort((first, second) => first.share.length - second.share.length)[0]?.share.push(each);
    }
    return readers.map(({ memberId, share }) => {
      const lists = [...Map.groupBy(share, ({ topic }) => topic)].map(([topic, own]) => [
        topic,
        own.map(({ partition }) => partition),
      ]);
      const assignment = { version: 0, assignment: Object.fromEntries(lists), userData: Buffer.alloc(0) };
      return { memberId, memberAssignment: MemberAssignment.encode(assignment) };
    });
  }

  // On a timer of its own, so a reader that waits for a slow flow or store stays a member.
  private beatLater(membership: Membership, coordinator: Coordinator): void {
    this.heartbeat = setTimeout(async () => {
      try {
        await coordinator.heartbeat(this.identity());
        if (this.membership === membership) this.beatLater(membership, coordinator);
      } catch (error) {
        if (this.membership === membership) this.onLost?.(error);
      }
    }, this.brokers.client.properties["heartbeat.interval.ms"]);
  }

  private identity(): { groupId: string; memberId: string; groupGenerationId: number } {
    return {
      groupId: this.groupId,
      memberId: this.memberId,
      groupGenerationId: this.membership?.groupGenerationId ?? -1,
    };
  }

  private async findCoordinator(): Promise<Coordinator> {
    this.coordinator ??= (await this.brokers.coordinatorOf("group", this.groupId)) as Coordinator;
    return this.coordinator;
  }
}
