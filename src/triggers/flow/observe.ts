import type { MarkChange } from "../../model/event.ts";
import { flowKey } from "../../model/execution.ts";
import { parseJson, toJson } from "../../model/json.ts";
import type { ExecutionNews } from "../../model/notice.ts";
import { isFinal } from "../../model/states.ts";
import { storableKey } from "../../model/storable-key.ts";
import type { Data } from "../../model/value.ts";
import type { ObserverContext } from "../../plugin/observer.ts";
import type { SourceEvent } from "../../plugin/trigger.ts";
import { multipleCondition } from "./conditions.ts";
import type { FlowTriggerConfig } from "./config.ts";
import { namedFlows } from "./interest.ts";
import { type Join, joinsOf } from "./joins.ts";
import { windowStart } from "./window.ts";

type Context = ObserverContext<FlowTriggerConfig>;

/** An execution that met an entry of a join. */
type Meeting = Pick<ExecutionNews, "executionId" | "namespace" | "flowId" | "state" | "outputs" | "files"> & {
  at: number;
};

interface Progress {
  join: Join;
  key: string;
  met: Record<string, Meeting>;
  /** Whether this execution met an entry. */
  moved: boolean;
}

export async function observeExecution(context: Context): Promise<SourceEvent | undefined> {
  const { config, filters, info, notice } = context;
  const news = notice.data as ExecutionNews;
  // An execution may announce a live state again when it is taken up anew. An end is announced once.
  const identity = isFinal(news.state) ? undefined : `${news.executionId} ${news.state} ${news.pausedAt ?? ""}`;
  const event = { identity, subject: news.executionId, data: news };
  const filtered = (reason: string): SourceEvent => ({ ...event, refusal: { outcome: "FILTERED", reason } });
  // A trigger that hears of every flow would otherwise keep an event for each execution in the service.
  const passedOver = (reason: string): SourceEvent | undefined =>
    namedFlows(config, filters) ? filtered(reason) : undefined;

  for (const filter of filters) {
    if (filter.type === multipleCondition.type || (await context.holds(filter))) continue;
    return passedOver(`It did not pass ${filter.label}`);
  }
  const progress: Progress[] = [];
  for (const join of await joinsOf(context)) progress.push(await advance(join, news, context));
  if (progress.length > 0 && !progress.some(({ moved }) => moved)) {
    return passedOver("It meets no entry that the trigger waits for, or it is outside the trigger's window.");
  }

  const own = flowKey(info.namespace, info.flowId);
  if (news.causes.includes(own)) {
    const loop = [...news.causes.slice(news.causes.indexOf(own)), own].join(" → ");
    return filtered(`The flow would trigger itself without end: ${loop}. A flow runs at most once in a chain.`);
  }
  if (progress.length === 0) return event;

  const awaited = progress.flatMap(awaitedBy);
  const marks = progress.map(
    ({ join, key, met }): MarkChange => ({ key, value: awaited.length === 0 && join.resets ? null : toJson(met) }),
  );
  if (awaited.length > 0)
    return { ...filtered(`It counts, but the trigger still waits for ${awaited.join(", ")}.`), marks };
  return { ...event, marks, data: joinedData(news, progress, config) };
}

async function advance(join: Join, news: ExecutionNews, { notice: { at }, recall }: Context): Promise<Progress> {
  const key = storableKey(join.id);
  const stored = parseJson((await recall(key)) ?? "{}") as Progress["met"];
  const start = windowStart(join.window, at);
  const progress: Progress = { join, key, met: {}, moved: false };
  if (start === undefined) return progress;

  const { executionId, namespace, flowId, state, outputs, files } = news;
  for (const { name, isMetBy } of join.entries) {
    const earlier = stored[name];
    if (await isMetBy(news)) {
      progress.met[name] = { executionId, namespace, flowId, state, outputs, files, at };
      progress.moved = true;
    } else if (earlier && earlier.at >= start) {
      progress.met[name] = earlier;
    }
  }
  return progress;
}

function awaitedBy({ join, met }: Progress): string[] {
  if (Object.keys(met).length >= join.needed) return [];
  return join.entries.map(({ name }) => name).filter((name) => !met[name]);
}

function joinedData(news: ExecutionNews, progress: Progress[], { dependsOn }: FlowTriggerConfig): Data {
  const meetings = progress.flatMap(({ met }) => Object.values(met));
  const byFlowId = Object.fromEntries(meetings.flatMap(({ flowId, outputs }) => (outputs ? [[flowId, outputs]] : [])));
  return {
    ...news,
    outputs: dependsOn ? { ...byFlowId, ...news.outputs } : news.outputs,
    upstreams: meetings.map(({ files: _files, at: _at, ...upstream }) => upstream),
    files: [...new Set([...news.files, ...meetings.flatMap(({ files }) => files)])],
  };
}
