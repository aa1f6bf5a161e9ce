import type { Timeline } from "../calendar/timeline.ts";
import type { Zone } from "../calendar/zone.ts";
import type { FlowKey, Labels, RetryPolicy } from "../model/execution.ts";
import type { LogLevel } from "../model/log.ts";
import type { SourceLocation } from "../model/problem.ts";
import type { FinalState } from "../model/states.ts";
import type { Scope } from "../model/template.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import type { ControlDefinition } from "../plugin/control.ts";
import type { AskedInput } from "../plugin/fields.ts";
import type { TaskDefinition } from "../plugin/task.ts";
import type { TriggerDefinition } from "../plugin/trigger.ts";

/** Something from a flow file, compiled once and rendered many times. Throws a TriplineError that names the key. */
export interface Rendered<T> {
  render(scope: Scope): MaybePromise<T>;
  /** False when rendering it again over the same journal may differ: it reads the time, a secret, KV or chance. */
  readonly repeatable: boolean;
}

/** A type's own keys, as its schema gives them. */
export type Config = Record<string, unknown>;

export interface Flow {
  readonly key: FlowKey;
  readonly namespace: string;
  readonly id: string;
  readonly revision: number;
  readonly source: string;
  /** Absent for a flow made through the API. */
  readonly file: string | undefined;
  readonly namespaceFolder: string | undefined;
  readonly description: string | undefined;
  readonly disabled: boolean;
  readonly labels: Labels | undefined;
  readonly variables: Data | undefined;
  readonly concurrency: Concurrency | undefined;
  readonly rateLimit: RateLimit | undefined;
  readonly retry: RetryPolicy | undefined;
  readonly triggers: readonly Trigger[];
  readonly tasks: readonly Task[];
  readonly errors: readonly Task[];
  readonly finally: readonly Task[];
  readonly afterExecution: readonly Task[];
  /** As declared, in the current spelling and with `required` filled in: all that a run form needs. */
  readonly inputs: readonly Data[];
  /** Checks the given values and adds the defaults. Undefined when the flow has no inputs. */
  resolveInputs(given: Data | undefined, scope: Scope): MaybePromise<Data | undefined>;
  askInputs(givenSoFar: Data, scope: Scope): Promise<AskedInput[]>;
  readonly outputs: Rendered<Data> | undefined;
  /** The ids of those of type SECRET, which `resolveInputs` and `outputs` give encrypted. */
  readonly secrets: Readonly<Record<"inputs" | "outputs", readonly string[]>>;
}

export interface LimitKey extends Rendered<string> {
  readonly written: unknown;
}

export interface Concurrency {
  readonly limit: number;
  readonly behavior: "QUEUE" | "CANCEL" | "FAIL";
  readonly key?: LimitKey;
  readonly total?: number;
}

export interface RateLimit {
  readonly limit: number;
  /** In milliseconds. */
  readonly per: number;
  readonly key?: LimitKey;
}

export interface Task {
  readonly id: string;
  readonly description: string | undefined;
  /** Where it starts in the flow's source. */
  readonly line: number;
  /** Every task directly inside this one, by the key that holds it: `tasks`, `then`, `cases.red`, `errors`. */
  readonly branches: ReadonlyMap<string, readonly Task[]>;
  /** The siblings that it waits for, inside a Dag. */
  readonly dependsOn: readonly string[] | undefined;
  readonly definition: TaskDefinition | ControlDefinition;
  readonly config: Rendered<Config>;
  readonly runIf: Rendered<boolean> | undefined;
  readonly retry: RetryPolicy | undefined;
  readonly timeout: Rendered<number> | undefined;
  readonly disabled: boolean;
  readonly allowFailure: boolean;
  readonly allowWarning: boolean;
  readonly logLevel: LogLevel | undefined;
  /** Both empty unless the task is a container. */
  readonly errors: readonly Task[];
  readonly finally: readonly Task[];
}

/** `when`, or one entry of `conditions`. */
export interface Filter {
  /** Names the filter in an event's reason, such as `when: {{ trigger.body.paid }}`. */
  readonly label: string;
  /** When false, it can be asked before a poll. */
  readonly readsEvent: boolean;
  /** Of a condition. */
  readonly config?: Rendered<Config>;
  holds(scope: Scope): MaybePromise<boolean>;
}

/** Times are in milliseconds, and Infinity where they do not apply. */
export interface Batching {
  readonly key?: Rendered<string>;
  readonly size: number;
  readonly maxWait: number;
  readonly quiet: number;
  readonly until?: Rendered<boolean>;
}

export type Expectation = { readonly every: number } | { readonly deadlines: Timeline; readonly zone: Zone };

export interface Trigger {
  readonly id: string;
  readonly description: string | undefined;
  /** Where it starts in the flow's source. */
  readonly at: SourceLocation;
  readonly definition: TriggerDefinition;
  /** The type's own keys as written, after spellings and `pluginDefaults`. */
  readonly given: Data;
  /** With no template in it, every render returns the same object. */
  readonly config: Rendered<Config>;
  readonly disabled: boolean;
  readonly allowConcurrent: boolean;
  /** The trigger's id, unless `stateKey` says otherwise. */
  readonly stateKey: string;
  readonly stopAfter: readonly FinalState[];
  readonly filters: readonly Filter[];
  readonly inputs: Rendered<Data> | undefined;
  readonly labels: Rendered<Labels> | undefined;
  /** `window` is in milliseconds, and Infinity for `forever`. */
  readonly dedupe: { readonly key: Rendered<string>; readonly window: number } | undefined;
  readonly batch: Batching | undefined;
  readonly expect: Expectation | undefined;
  /** The top-level names that the templates in its keys read. */
  readonly reads: ReadonlySet<string>;
}

/** The flows that this node knows. */
export interface Flows {
  /** The revision that new executions get. Undefined once the flow is removed. */
  current(key: FlowKey): Flow | undefined;
  /** In the order of their keys. */
  all(): readonly Flow[];
  /** Any revision that was ever stored, also of a removed flow. Throws `not-found` for others. */
  revision(key: FlowKey, revision: number): MaybePromise<Flow>;
  /** Called after a flow is added, revised or removed. */
  onChange(listener: (key: FlowKey) => void): void;
}
