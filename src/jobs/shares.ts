import type { Outlook } from "../store/queries/cluster.ts";
import type { Load, Peers } from "../store/rules/nodes.ts";

/** Shares overlap by this much, so that nothing waits because the nodes' figures are a moment apart. */
const OVERLAP = 1.25;

/** A node starts this many executions without waiting to learn whether others have more room. */
const LEAST_WORKERS = 8;

/** Demand is forgotten slowly, so that steady traffic starts at once and only a sudden burst waits to be spread. */
const REMEMBERED = 0.95;

/** How much of a cluster's work this node takes. Each node works out its own from the same few figures. */
export class Shares {
  /** The most executions to run at once: its part of all there are, in proportion to its workers. */
  workers = Infinity;
  /** The most triggers to poll or listen for. */
  sources = Infinity;
  private demand = 0;

  update(own: Load, peers: Peers, { readyJobs, sources }: Outlook): void {
    this.demand = Math.max(own.workersInUse + peers.workersInUse + readyJobs, this.demand * REMEMBERED);
    if (peers.count === 0) {
      this.workers = Infinity;
      this.sources = Infinity;
      return;
    }
    const fair = (this.demand * own.workers) / (own.workers + peers.workers);
    this.workers = Math.floor(fair * OVERLAP) + LEAST_WORKERS;
    this.sources = Math.ceil(sources / (peers.count + 1));
  }
}
