import type { Logger } from "../model/log.ts";
import { describeError } from "../model/problem.ts";
import { type Outlook, readOutlook } from "../store/queries/cluster.ts";
import type { Load, Peers } from "../store/rules/nodes.ts";
import { LEASE_MS, type Store } from "../store/store.ts";
import type { Shares } from "./shares.ts";

const TICK_MS = 250;
const HEARTBEAT_MS = 1000;

export interface Member {
  load(): Load;
  /** Gets the latest look at the store, a few times a second, once the shares are in line with it. */
  adjust(outlook: Outlook): void;
}

/**
 * Keeps this node in a cluster. Nodes never talk to each other, only to the store:
 *
 * - Every commit renews the node's lease, and a heartbeat sees to it that there is one each second.
 * - A heartbeat also frees the jobs of any node whose lease has run out. Their next claim raises their epoch, which
 *   fences the old owner out.
 * - A clock that is set back would lengthen a dead node's lease by as much, so such a lease is timed here instead.
 * - A node that could not renew in time drops its jobs before the others may take them, and joins under a new name.
 * - What other nodes commit is found by looking, so there is no notification to lose.
 *
 * It uses real time, since it is about this process.
 */
export class Cluster {
  private peers: Peers = { count: 0, workers: 0, workersInUse: 0 };
  private told: (Load & { at: number }) | undefined;
  private overlongLeasesSince: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private beating: Promise<void> | undefined;
  private looking = false;

  constructor(
    private readonly store: Store,
    private readonly logger: Logger,
    private readonly shares: Shares,
    private readonly member: Member,
  ) {}

  start(): void {
    this.timer = setInterval(() => this.tick(), TICK_MS).unref();
    this.tick();
  }

  /** Once this resolves the node does not join again. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.beating;
  }

  // Neither waits for the other, so reads that are slow cannot cost the node its lease.
  private tick(): void {
    const leased = this.store.checkLease();
    this.beating ??= (leased ? this.beat() : this.rejoin())
      .catch((error: unknown) => this.logger.debug({ error: describeError(error) }, "Could not renew the lease"))
      .finally(() => {
        this.beating = undefined;
      });
    if (leased && !this.looking) void this.look();
  }

  private async beat(): Promise<void> {
    const load = this.member.load();
    const { told } = this;
    const at = performance.now();
    const unchanged = told?.workers === load.workers && told.workersInUse === load.workersInUse;
    if (unchanged && at - told.at < HEARTBEAT_MS) return;
    const endsOverlongLeases = at - (this.overlongLeasesSince ?? at) > LEASE_MS;
    const heard = await this.store.commit({ kind: "heartbeat", ...load, leaseMs: LEASE_MS, endsOverlongLeases });
    this.peers = heard.peers;
    this.overlongLeasesSince = heard.hasOverlongLeases ? (this.overlongLeasesSince ?? at) : undefined;
    this.told = { ...load, at };
  }

  private async rejoin(): Promise<void> {
    await this.store.join();
    this.logger.info({ node: this.store.node }, "Joined the cluster again");
    // After an outage every lease has run out. The others get a moment to come back before they count as crashed.
    if (this.told) this.told.at = performance.now();
  }

  private async look(): Promise<void> {
    this.looking = true;
    const atMost = this.member.load().workers + this.peers.workers;
    // The heartbeat is what notices a store that is down.
    const outlook = await readOutlook(this.store.read, this.store.node, atMost).catch(() => undefined);
    this.looking = false;
    if (!outlook || !this.timer) return;
    this.shares.update(this.member.load(), this.peers, outlook);
    this.member.adjust(outlook);
  }
}
