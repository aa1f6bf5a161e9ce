import type { Output } from "./routes.ts";

export type Overview = Output<"overview.get">;
export type Flow = Output<"flows.get">;
export type Outline = NonNullable<Output<"flows.validate">[number]["outline"]>;
export type Task = Outline["tasks"][number];
export type Execution = Output<"executions.get">;
export type TaskRun = NonNullable<Execution["taskRunList"]>[number];
export type LogEntry = Output<"logs.get">[number];
export type StoredEvent = Output<"events.search">["results"][number];
export type Trigger = Output<"triggers.list">["results"][number];
export type WindowSummary = Output<"windows.summary">;
export type TimeWindow = Output<"windows.list">["results"][number];

export type FlowName = { namespace: string; flowId: string };
export type TriggerName = FlowName & { triggerId: string };
