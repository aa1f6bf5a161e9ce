import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { HOOK_KEY } from "../support/service.ts";
import { casesOf, type Group, type Trial } from "./case.ts";
import { freshName, shipments, step, times } from "./data.ts";
import { hoursAgo } from "./fixtures.ts";
import type { Scope } from "./scope.ts";
import * as sources from "./sources.ts";
import type { FlowName, Stage } from "./stage.ts";

interface TriggerCase {
  /** The trigger's keys, without `id` and `type`. */
  keys: object;
  /** How many executions are to reach their task. */
  events: number;
  /** Makes them happen. Without it they wait at the source, and the time runs from saving the flow. */
  fire?(flow: FlowName): Promise<unknown>;
  /** What the baseline does to get the events' bytes onto disk, before it sends a request for each. */
  bare?(): Promise<unknown>;
}

type Row = (stage: Stage) => TriggerCase | Promise<TriggerCase>;
type Open = (run: Scope) => Promise<sources.Channel>;

/** The baseline sends so many requests at a time. */
const CONNECTIONS = 32;

function pushed(stage: Stage, body: string, events: number): TriggerCase {
  return {
    keys: { key: HOOK_KEY },
    events,
    fire: (flow) => stage.call("webhook.post", { ...flow, key: HOOK_KEY, body }),
    bare: () => stage.bare.exchange({ method: "POST", body }),
  };
}

const watching =
  (open: (run: Scope) => Promise<sources.Bucket>): Row =>
  async ({ run, size, bare }) => {
    const bucket = await run.once(open);
    const prefix = await sources.filledPrefix(bucket, size.objects);
    return {
      keys: { ...bucket.connection, ...bucket.place, prefix },
      events: size.objects,
      bare: async () => bare.keep((await bucket.list(prefix)).join()),
    };
  };

async function reading({ run, bare }: Stage, open: Open, count: number, events: number): Promise<TriggerCase> {
  const { keys, read } = await sources.filledPair(run, open, shipments(count));
  const limit = events < count ? { maxRecords: count } : {};
  return { keys: { ...keys, ...limit }, events, bare: async () => bare.keep((await read()).join("\n")) };
}

function backfilled(stage: Stage, keys: object): TriggerCase {
  const events = stage.size.items;
  const body = { start: hoursAgo(events), end: hoursAgo(1), concurrency: CONNECTIONS };
  return { keys, events, fire: (flow) => stage.call("backfills.start", { ...flow, triggerId: "source", body }) };
}

/** Follows runs by hand of another flow. */
async function following(stage: Stage, keysFor: (upstream: FlowName) => object): Promise<TriggerCase> {
  const upstream = await stage.deploy({ tasks: [step("only")] });
  const events = stage.size.objects;
  return {
    keys: keysFor(upstream),
    events,
    fire: () => Promise.all(times(events, () => stage.call("executions.start", { ...upstream }))),
    bare: () => Promise.all(times(events, () => stage.bare.exchange({ method: "POST" }))),
  };
}

const ROWS: Record<string, Row> = {
  "core.trigger.Webhook": (stage) => pushed(stage, stage.payload.json, 1),
  "azure.eventgrid.Trigger": (stage) => {
    const envelope = { subject: "/depot", eventType: "Shipped", eventTime: hoursAgo(0), dataVersion: "1" };
    const events = shipments(stage.size.items).map((data) => ({ ...envelope, id: freshName(), data }));
    return pushed(stage, JSON.stringify(events), events.length);
  },
  "core.http.Trigger": ({ bare, payload }) => {
    const uri = bare.serve(payload.json);
    return { keys: { uri }, events: 1, bare: async () => bare.keep(await (await fetch(uri)).bytes()) };
  },

  "aws.s3.Trigger": watching(sources.s3Bucket),
  "minio.Trigger": watching(sources.minioBucket),
  "azure.storage.blob.Trigger": watching(sources.azureContainer),
  "fs.local.Trigger": async ({ folder, size, bare }) => {
    const from = join(folder, freshName());
    await mkdir(from);
    await Promise.all(times(size.items, (index) => writeFile(join(from, `${index}.csv`), "id\n")));
    const keys = { from, settle: "PT0S" };
    return { keys, events: size.items, bare: async () => bare.keep((await readdir(from)).join()) };
  },

  "kafka.RealtimeTrigger": (stage) => reading(stage, sources.newTopic, stage.size.items, stage.size.items),
  "kafka.Trigger": (stage) => reading(stage, sources.newTopic, stage.size.items * 10, 1),
  "aws.sqs.RealtimeTrigger": (stage) => reading(stage, sources.newQueue, stage.size.objects, stage.size.objects),
  "aws.sqs.Trigger": (stage) => reading(stage, sources.newQueue, stage.size.objects + 1, 1),

  "core.trigger.Schedule": (stage) => backfilled(stage, { cron: "0 * * * *" }),
  "core.trigger.ScheduleOnDates": (stage) =>
    backfilled(stage, { dates: times(stage.size.items, (hours) => hoursAgo(hours + 1)) }),
  "core.trigger.TumblingWindow": ({ size }) => ({
    keys: { size: "PT1H", startTime: hoursAgo(size.items), maxConcurrency: CONNECTIONS },
    events: size.items,
  }),

  "core.trigger.Flow": (stage) => following(stage, (upstream) => ({ dependsOn: [upstream] })),
  "core.trigger.Alert": (stage) => following(stage, (upstream) => ({ on: "MANUAL_RUN", ...upstream })),
};

/** Until each event's execution has sent a request. */
async function triggerTrial(stage: Stage, row: Row, type: string): Promise<Trial> {
  const { keys, events, fire, bare } = await row(stage);
  const uri = `${stage.bare.url}/arrived`;
  const concurrent = type === "core.trigger.TumblingWindow" ? {} : { allowConcurrent: true };
  const deploy = (): Promise<FlowName> =>
    stage.deploy({
      triggers: [{ id: "source", type, ...concurrent, ...keys }],
      tasks: [{ id: "report", type: "core.http.Request", uri, method: "POST" }],
    });
  let flow = fire && (await deploy());
  return {
    async run() {
      const arrived = stage.bare.arrivals(events);
      flow ??= await deploy();
      await Promise.all([fire?.(flow), arrived]);
    },
    tidy: () => stage.call("flows.delete", { ...flow }),
    async bare() {
      await (bare?.() ?? stage.bare.keep(JSON.stringify(keys)));
      let left = events;
      async function sendOn(): Promise<void> {
        while (left-- > 0) await (await fetch(uri, { method: "POST" })).arrayBuffer();
      }
      await Promise.all(times(CONNECTIONS, sendOn));
    },
  };
}

export const triggers: Group = { name: "triggers", rounds: 2, cases: casesOf(ROWS, triggerTrial) };

const ALWAYS = { type: "core.condition.Expression", expression: "{{ true }}" };

/** A condition as its first example has it. Whether that holds today or not, the event goes on. */
function guardedBy(condition: object): Row {
  const conditions = [{ type: "core.condition.Or", conditions: [condition, ALWAYS] }];
  return (stage) => following(stage, (upstream) => ({ dependsOn: [upstream], conditions }));
}

const CONDITION_ROWS: Record<string, Row> = Object.fromEntries(
  [...createCatalogue().values()]
    .filter(({ kind }) => kind === "condition")
    .map(({ type, examples }) => [type, guardedBy(type === ALWAYS.type ? ALWAYS : { type, ...examples[0]?.config })]),
);

export const conditions: Group = {
  name: "conditions",
  rounds: 1,
  cases: casesOf(CONDITION_ROWS, (stage, row) => triggerTrial(stage, row, "core.trigger.Flow")),
};
