import { collectDefaultMetrics, type Metric, Registry } from "prom-client";
import { type Backlog, readBacklog } from "../backlog.ts";
import { countBroken } from "../flows/view.ts";
import type { Service } from "../service.ts";
import { type TriggerHealth, type TriggerStatus, triggerHealths, triggerStatuses } from "../triggers/status.ts";
import { backlogFamilies, countedFamilies, gauge, triggerFamilies } from "./families.ts";

/** Flows and triggers beyond this many are summed up without their names. */
const MOST_NAMED = 500;
/** Scrapes that come sooner than this after another share its reads, so that nobody can load the store with them. */
const FRESH_MS = 500;

interface StoreFacts extends Backlog {
  triggers: TriggerHealth[];
  /** The first of those, as many as may be named. */
  firstTriggers: TriggerStatus[];
}

/** Prometheus metrics. Nothing is counted for their sake until a scrape: it reads what the store has counted anyway. */
export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  private readonly process = new Registry();
  private facts: { at: number; read: Promise<StoreFacts | undefined> } | undefined;

  constructor(private readonly service: Service) {
    collectDefaultMetrics({ register: this.process, eventLoopMonitoringPrecision: 100 });
  }

  /** Without `named` there are only totals, which tell a stranger no flow's name. */
  async text(named: boolean): Promise<string> {
    const mostNamed = named ? MOST_NAMED : 0;
    const facts = await this.storeFacts();
    const now = this.service.host.clock.now();
    const families = [
      ...countedFamilies(this.service.store.counts, mostNamed),
      gauge("tripline_store_up", "Whether the store answered this scrape.", [{ labels: {}, value: facts ? 1 : 0 }]),
      ...(facts
        ? [...backlogFamilies(facts, now), ...triggerFamilies(facts.triggers, facts.firstTriggers.slice(0, mostNamed))]
        : []),
      gauge("tripline_flow_errors", "Flow files and stored flows that have errors.", [
        { labels: {}, value: countBroken(this.service) },
      ]),
    ];
    const registry = new Registry();
    for (const family of families)
      registry.registerMetric({ name: family.name, get: () => family } as unknown as Metric);
    return `${await registry.metrics()}\n${await this.process.metrics()}`;
  }

  private storeFacts(): Promise<StoreFacts | undefined> {
    if (!this.facts || performance.now() - this.facts.at > FRESH_MS) {
      // The rest matters most when the store is down.
      const read = readFacts(this.service).catch(() => undefined);
      this.facts = { at: performance.now(), read };
    }
    return this.facts.read;
  }
}

async function readFacts(service: Service): Promise<StoreFacts> {
  const [backlog, triggers] = await Promise.all([readBacklog(service), triggerHealths(service, service.flows.all())]);
  return { ...backlog, triggers, firstTriggers: await triggerStatuses(service, triggers.slice(0, MOST_NAMED)) };
}
