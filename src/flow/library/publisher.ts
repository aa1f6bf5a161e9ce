import type { Clock } from "../../model/clock.ts";
import type { FlowKey } from "../../model/execution.ts";
import type { FlowChange, FlowHead, FolderView } from "../../model/flow-record.ts";
import type { Claim } from "./claims.ts";
import { type FlowRecords, isLive } from "./records.ts";

/** How long the last node that stood for a flow must be gone, so that a restart of that node changes nothing. */
export const GRACE_MS = 30_000;

// The store's queue is bounded, and events must still find room in it.
const CHANGES_AT_ONCE = 500;

/**
 * Brings the store in line with this node's folder.
 *
 * The nodes of a cluster see a change at different times, so two rules keep revisions from flapping:
 * - A node speaks only of what has changed in its own folder, and of everything once when it starts. A flow that
 *   another node revises or adds is left alone.
 * - Content that a flow has never had is stored at once. A step back, which is earlier content or a removal, may
 *   come from a node that is behind, so it waits until no other live node's folder stands for the flow as it is.
 */
export class Publisher {
  /** Whether a change is still waiting, so that `publish` should be called again. */
  isWaiting = false;
  /** Each flow as the folder had it when the store last agreed. */
  private agreed: Map<FlowKey, string> | undefined;
  private readonly opposedAt = new Map<FlowKey, number>();
  private view: FolderView | undefined;

  constructor(
    private readonly records: FlowRecords,
    private readonly clock: Clock,
  ) {}

  /** Says whether it changed the store, or found that someone else had. */
  async publish(claims: ReadonlyMap<FlowKey, Claim>, heads: ReadonlyMap<FlowKey, FlowHead>): Promise<boolean> {
    this.isWaiting = true;
    this.view = Object.fromEntries(Array.from(claims, ([key, { content }]) => [key, content?.hash ?? "unknown"]));
    await this.shareView();
    const wanted = this.wantedChanges(claims, heads);
    const changes = this.records.shared ? await this.unopposed(wanted, heads) : wanted;
    for (let start = 0; start < changes.length; start += CHANGES_AT_ONCE) {
      await Promise.all(changes.slice(start, start + CHANGES_AT_ONCE).map((change) => this.records.change(change)));
    }
    this.isWaiting = wanted.length > 0;
    return changes.length > 0;
  }

  async shareView(): Promise<void> {
    if (this.view && this.records.shared) await this.records.shareView(this.view);
  }

  private wantedChanges(claims: ReadonlyMap<FlowKey, Claim>, heads: ReadonlyMap<FlowKey, FlowHead>): FlowChange[] {
    this.agreed ??= new Map(Array.from(heads.keys(), (key) => [key, "as before this start"]));
    const changes: FlowChange[] = [];
    for (const flow of new Set([...claims.keys(), ...this.agreed.keys()])) {
      const claim = claims.get(flow);
      const head = heads.get(flow);
      const here = claim && `${claim.content?.hash} ${claim.file}`;
      const stored = isLive(head) && head.file !== null ? `${head.hash} ${head.file}` : undefined;
      if (claim && !claim.content) {
        if (!this.agreed.has(flow)) this.agreed.set(flow, "broken");
      } else if (here === stored || here === this.agreed.get(flow)) {
        if (here === undefined) this.agreed.delete(flow);
        else this.agreed.set(flow, here);
        this.opposedAt.delete(flow);
      } else if (!isLive(head) || head.file !== null) {
        changes.push({ flow, after: head?.sequence ?? 0, content: contentOf(claim) });
      } else {
        // It belongs to the API. The file takes over once it no longer does.
        this.agreed.delete(flow);
      }
    }
    return changes;
  }

  private async unopposed(changes: FlowChange[], heads: ReadonlyMap<FlowKey, FlowHead>): Promise<FlowChange[]> {
    const revising = changes.filter(({ after }) => after > 0);
    if (revising.length === 0) return changes;
    const contents = revising.flatMap(({ flow, content }) => (content ? [{ flow, hash: content.hash }] : []));
    const [hadBefore, views] = await Promise.all([
      this.records.thatHad(contents).then((flows) => new Set(flows)),
      this.records.otherViews(),
    ]);
    const now = this.clock.now();

    return changes.filter(({ flow, content }) => {
      const head = heads.get(flow);
      const current = isLive(head) ? head.hash : undefined;
      if (content && (!hadBefore.has(flow) || content.hash === current)) return true;
      const opposed = views.some((view) => (content ? view[flow] === current : flow in view));
      if (opposed) this.opposedAt.set(flow, now);
      return now - (this.opposedAt.get(flow) ?? -Infinity) >= GRACE_MS;
    });
  }
}

function contentOf(claim: Claim | undefined): FlowChange["content"] {
  if (!claim?.content) return null;
  return { source: claim.content.flow.source, hash: claim.content.hash, file: claim.file, savedBy: null };
}
