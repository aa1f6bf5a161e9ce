import type { FlowKey } from "../model/execution.ts";
import type { Notice, Topic } from "../model/notice.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import type { ChildCondition } from "./fields.ts";
import type { SourceEvent, TriggerInfo } from "./trigger.ts";

/** The trigger's `when`, which has no type, or one of its `conditions`. */
export interface ObserverFilter extends Partial<ChildCondition> {
  readonly label: string;
}

export interface Interest {
  topics: readonly Topic[];
  /** Every flow, when left out. */
  flows?: readonly FlowKey[];
  /** With QUEUE_STUCK: how many milliseconds an execution may wait. */
  stuckAfter?: number;
}

export interface ObserverContext<Config> {
  readonly config: Config;
  readonly info: TriggerInfo;
  readonly notice: Notice;
  readonly filters: readonly ObserverFilter[];
  /** These two see the notice's data as `trigger`. */
  holds(condition: ObserverFilter | ChildCondition): MaybePromise<boolean>;
  configOf(condition: ObserverFilter): MaybePromise<unknown>;
  /** A mark, as the last event that this trigger returned left it. */
  recall(key: string): Promise<string | undefined>;
}

/** The side of a trigger whose source is the service itself. In a cluster one node at a time hears all notices. */
export interface Observer<Config> {
  /** No other notice is shown to it, so what does not concern it costs nothing. */
  interest(config: Config, filters: readonly ObserverFilter[]): Interest;
  /** Undefined when the notice is no event for this trigger. */
  observe(context: ObserverContext<Config>): MaybePromise<SourceEvent | undefined>;
  /** Further top-level names for the templates in the trigger's keys. */
  names?(data: Data): Data;
  /** What the event's execution inherits: files that it may read, and the flows that led to it. */
  inheritance?(data: Data): { grantedFiles: string[]; causes: FlowKey[] };
}
