import type { Filter } from "../../flow/compiled.ts";
import type { RunningJob } from "../../jobs/running-job.ts";
import { parseJson } from "../../model/json.ts";
import type { Notice } from "../../model/notice.ts";
import { describeError, isUnavailable } from "../../model/problem.ts";
import type { Data } from "../../model/value.ts";
import type { SourceEvent } from "../../plugin/trigger.ts";
import { oldestNotices } from "../../store/queries/notices.ts";
import { admitChange } from "../emit.ts";
import type { IntakeParts } from "../parts.ts";
import { eventScope, type PreparedEvent, prepareEvent } from "../prepare.ts";
import type { Listener } from "./listeners.ts";

const AT_ONCE = 500;

/** The job that shows notices to their listeners. A notice goes in the transaction that stores its events. */
export async function runNoticesJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  while (!job.interruption) {
    const rows = await oldestNotices(parts.store.read, AT_ONCE);
    if (rows.length === 0) return job.sleep(null);

    const hearings = new Map<string, Hearing>();
    for (const { topic, flow, at, addressee, data } of rows) {
      const audience = parts.listeners.of(topic, flow).filter(({ name }) => addressee === null || name === addressee);
      for (const listener of audience) {
        const hearing = hearings.getOrInsertComputed(listener.name, () => new Hearing(parts, listener));
        await hearing.hear({ topic, flow, at, data: parseJson(data) as Data });
      }
    }
    const admits = [...hearings.values()].map(({ listener, events }) => admitChange(listener, events));
    await job.commit({ kind: "dropNotices", ids: rows.map(({ id }) => id) }, admits);
  }
  return job.sleep(0);
}

/** What one listener makes of the notices of one commit. */
class Hearing {
  readonly events: PreparedEvent[] = [];
  private readonly unsavedMarks = new Map<string, string | null>();

  constructor(
    private readonly parts: IntakeParts,
    readonly listener: Listener,
  ) {}

  async hear(notice: Notice): Promise<void> {
    const event = await this.observe(notice).catch((error: unknown): SourceEvent => {
      if (isUnavailable(error)) throw error;
      const reason = this.parts.surroundings.mask(describeError(error));
      return { data: notice.data, refusal: { outcome: "INVALID", reason } };
    });
    if (!event) return;
    for (const { key, value } of event.marks ?? []) this.unsavedMarks.set(key, value);
    this.events.push(await prepareEvent(this.parts, this.listener, event));
  }

  private async observe(notice: Notice): Promise<SourceEvent | undefined> {
    const { flow, trigger, context } = this.listener;
    const scope = eventScope(this.parts, flow, trigger, notice.data);
    return trigger.definition.observer?.observe({
      ...context,
      notice,
      filters: trigger.filters,
      holds: (condition) => (condition as Filter).holds(scope),
      configOf: (condition) => (condition as Filter).config?.render(scope),
      recall: (key) => this.recall(key),
    });
  }

  private async recall(key: string): Promise<string | undefined> {
    if (this.unsavedMarks.has(key)) return this.unsavedMarks.get(key) ?? undefined;
    return (await this.listener.context.marks.get([key])).get(key);
  }
}
