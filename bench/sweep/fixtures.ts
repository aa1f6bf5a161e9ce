// What routes, commands and pages act on. A case that changes a fixture makes its own; others share one by `stage.once`.
import { HOOK_KEY, webhook } from "../support/service.ts";
import { chain, freshName, shipments, step, times } from "./data.ts";
import type { FlowName, Stage } from "./stage.ts";

export type TriggerName = FlowName & { triggerId: string };

export const HOUR = 3_600_000;
export const PASSWORD = "only-for-this-sweep";
export const NOTE = { id: "note", type: "STRING", required: false };
export const LONG_SLEEP = { id: "sleep", type: "core.flow.Sleep", duration: "PT1H" };

export const hoursAgo = (hours: number): string =>
  new Date((Math.floor(Date.now() / HOUR) - hours) * HOUR).toISOString();

export function wideFlowOf({ size }: Stage): object {
  return { inputs: [NOTE], triggers: [webhook()], tasks: chain(size.tasks) };
}

export const wideFlow = (stage: Stage): Promise<FlowName> => stage.deploy(wideFlowOf(stage));

export async function hook(stage: Stage): Promise<TriggerName> {
  return { ...(await stage.once(wideFlow)), triggerId: "hook" };
}

export async function reached(stage: Stage, flow: FlowName, state: string, count = 1): Promise<void> {
  await stage.until(`${count} are ${state}`, async () => {
    const { total } = await stage.call<{ total: number }>("executions.search", {
      ...flow,
      state,
      brief: true,
      size: 1,
    });
    return total >= count;
  });
}

/** A finished execution of a wide flow, from an event with a full-sized body. */
export async function bigRun(stage: Stage): Promise<{ id: string; eventId: string }> {
  const flow = await wideFlow(stage);
  const given = { ...flow, key: HOOK_KEY, body: stage.payload.json };
  const started = await stage.call<{ id: string; eventId: string }>("webhook.post", given);
  await reached(stage, flow, "SUCCESS");
  return started;
}

/** A flow with three executions, each with a full-sized input. */
export async function heavyRuns(stage: Stage): Promise<FlowName> {
  const flow = await wideFlow(stage);
  for (let count = 0; count < 3; count++)
    await stage.call("executions.start", { ...flow, wait: true, body: { note: stage.payload.lines } });
  return flow;
}

/** Runs a flow of these tasks to its end. */
async function runOnce<Answer = { id: string }>(stage: Stage, tasks: object[], inputs: object): Promise<Answer> {
  const flow = await stage.deploy({ inputs: [NOTE, { id: "file", type: "FILE", required: false }], tasks });
  return stage.call("executions.start", { ...flow, wait: true, body: inputs });
}

/** An execution with ten lines of log for each item. */
export function talkativeRun(stage: Stage): Promise<{ id: string }> {
  const note = JSON.stringify(shipments(stage.size.items * 10).map(({ id, note }) => `${id}: ${note}`));
  return runOnce(stage, [{ id: "say", type: "core.log.Log", message: "{{ fromJson(inputs.note) }}" }], { note });
}

export async function storedFile(stage: Stage, content: string): Promise<{ id: string; path: string }> {
  const form = new FormData();
  form.set("file", new File([content], "shipments"));
  const { id, inputs } = await runOnce<{ id: string; inputs: { file: string } }>(stage, [step("only")], form);
  return { id, path: inputs.file };
}

export const bigFile = (stage: Stage): Promise<{ id: string; path: string }> => storedFile(stage, stage.payload.lines);

const ENDINGS = {
  PAUSED: { id: "wait", type: "core.flow.Pause" },
  FAILED: { id: "fail", type: "core.execution.Fail" },
  RUNNING: LONG_SLEEP,
  SUCCESS: step("end"),
};

/** A flow of its own with so many executions in one state, and the id of one. */
export async function executionsIn(
  stage: Stage,
  state: keyof typeof ENDINGS,
  count = 1,
): Promise<{ flow: FlowName; id: string }> {
  const flow = await stage.deploy({ tasks: [...chain(count > 1 ? 1 : stage.size.tasks), ENDINGS[state]] });
  const [started] = await Promise.all(times(count, () => stage.call("executions.start", { ...flow })));
  await reached(stage, flow, state, count);
  return { flow, id: started?.id ?? "" };
}

/** A trigger whose first execution holds up its second, and the id of that second. */
export async function heldUp(stage: Stage): Promise<{ trigger: TriggerName; id: string }> {
  const flow = await stage.deploy({ triggers: [webhook({ allowConcurrent: false })], tasks: [LONG_SLEEP] });
  await stage.call("webhook.post", { ...flow, key: HOOK_KEY });
  const { id } = await stage.call("webhook.post", { ...flow, key: HOOK_KEY });
  return { trigger: { ...flow, triggerId: "hook" }, id };
}

/** Ten hourly windows for each item, all succeeded, and the range of as many as there are items. */
export async function windows(stage: Stage): Promise<{ trigger: TriggerName; start: string; end: string }> {
  const { items } = stage.size;
  const timing = { size: "PT1H", startTime: hoursAgo(items * 10), doneUntil: hoursAgo(0) };
  const triggers = [{ id: "hourly", type: "core.trigger.TumblingWindow", ...timing }];
  const trigger = { ...(await stage.deploy({ triggers, tasks: [LONG_SLEEP] })), triggerId: "hourly" };
  await stage.until("its cursor has begun", async () => "next" in (await stage.call("triggers.get", trigger)));
  return { trigger, start: hoursAgo(items), end: hoursAgo(1) };
}

/** A trigger with a backfill that stays under way. */
export async function backfilling(stage: Stage): Promise<TriggerName> {
  const { trigger, ...range } = await windows(stage);
  await stage.call("backfills.start", { ...trigger, body: { ...range, rerun: true } });
  return trigger;
}

/** A namespace with a key for each item. */
export async function manyKeys(stage: Stage): Promise<{ namespace: string }> {
  const namespace = freshName();
  await Promise.all(
    times(stage.size.items, (n) => stage.call("kv.set", { namespace, key: `k${n}`, body: { value: n } })),
  );
  return { namespace };
}

export async function bigKey(stage: Stage): Promise<{ namespace: string; key: string }> {
  const entry = { namespace: "sweep", key: freshName() };
  await stage.call("kv.set", { ...entry, body: { value: stage.payload.rows } });
  return entry;
}

export async function user(stage: Stage): Promise<{ name: string; password: string }> {
  const account = { name: freshName(), password: PASSWORD };
  await stage.call("users.add", { body: { ...account, role: "admin" } });
  return account;
}

export async function token(stage: Stage): Promise<{ name: string; token: string }> {
  return stage.call("tokens.create", { body: { name: freshName(), role: "viewer" } });
}
