import type { Records } from "./checker/records.ts";
import { editionOf, NAMESPACE } from "./flows.ts";
import { TOKEN } from "./machine/installation.ts";
import type { Source } from "./sources/source.ts";
import { until } from "./until.ts";

const PAGE_SIZE = 10_000;
const QUICK_MS = 3000;
const PAGE_MS = 300_000;
const LIVE_STATES = ["CREATED", "QUEUED", "RUNNING", "RETRYING"];

const triggerPath = ({ name }: Source): string => `/triggers/${NAMESPACE}/${name}/source`;

/** The service's own account of the run, through its public API alone. */
export class Api {
  private turn = 0;

  constructor(
    private readonly nodeUrls: string[],
    private readonly records: Records,
  ) {}

  /** Waits for the trigger to report this health, and records what it said last. */
  async expectHealth(source: Source, expected: "OK" | "FAILING"): Promise<{ lastSuccess: string }> {
    let trigger: any;
    await until(async () => {
      trigger = await this.ask(triggerPath(source));
      return trigger.health === expected && (expected === "FAILING" || trigger.lastSuccess);
    });
    this.records.add("healths", { ...trigger, source: source.name, expected });
    return trigger;
  }

  pause(source: Source): Promise<boolean> {
    return until(() => this.ask(`${triggerPath(source)}/pause`, { method: "POST" }));
  }

  async isIdle(): Promise<boolean> {
    const { total } = await this.ask(`/executions?size=1&brief=true&state=${LIVE_STATES.join("&state=")}`);
    return total === 0;
  }

  async recordHistory({ name: source, nameOf }: Source): Promise<void> {
    const { records } = this;
    for await (const { id, flowRevision, state, eventId } of this.list("/executions", source, { brief: "true" })) {
      records.add("executions", { id, source, revision: flowRevision, state: state.current, eventId });
    }
    for await (const { id, outcome, reason, executionId } of this.list("/events", source)) {
      const isLeftOut = outcome !== "STARTED" && outcome !== "DUPLICATE";
      const event = isLeftOut ? nameOf?.((await this.read(`/events/${id}`)).variables) : undefined;
      records.add("events", { id, source, outcome, reason, execution: executionId, event });
    }
    for (const revision of await this.read(`/flows/${NAMESPACE}/${source}/revisions`)) {
      records.add("revisions", { source, revision: revision.revision, edition: editionOf(revision.source) });
    }
  }

  private async *list(path: string, flowId: string, more = {}): AsyncGenerator<any> {
    const query = new URLSearchParams({ namespace: NAMESPACE, flowId, size: String(PAGE_SIZE), ...more });
    for (;;) {
      const { results } = await this.read(`${path}?${query}`);
      yield* results;
      if (results.length < PAGE_SIZE) return;
      query.set("before", results.at(-1).id);
    }
  }

  private read(path: string): Promise<any> {
    return this.ask(path, { timeoutMs: PAGE_MS });
  }

  /** Asks the nodes in turn, so that trying again gets past one that is down. */
  private async ask(path: string, { method = "GET", timeoutMs = QUICK_MS } = {}): Promise<any> {
    const url = this.nodeUrls[this.turn++ % this.nodeUrls.length];
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, signal: AbortSignal.timeout(timeoutMs) });
    if (!response.ok) throw new Error(`${method} ${path} was answered ${response.status}: ${await response.text()}`);
    return response.json();
  }
}
