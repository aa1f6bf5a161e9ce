import type { Readable } from "node:stream";
import type { z } from "zod";
import type { Timetable, Upstream } from "../calendar/timetable.ts";
import type { Admission, MarkChange, Serial } from "../model/event.ts";
import type { FinalState } from "../model/states.ts";
import type { Data } from "../model/value.ts";
import type { Definition } from "./definition.ts";
import type { Observer } from "./observer.ts";
import type { EventFiles, Host, Marks } from "./ports.ts";
import type { FinishedExecution, PushReply, PushRequest } from "./push.ts";

export interface SourceEvent {
  /** Only needed when the event has files: from `files.newEventId()`. */
  id?: string;
  /** The source's own name for this event. A second event with the same one is a DUPLICATE. */
  identity?: string;
  /** In place of `identity`. A flood of numbered events for a `batch` is stored in bulk, under no id of their own. */
  serial?: Serial;
  /** The source's names for the messages that this event holds. Leave out those that `seen` gives. */
  covers?: string[];
  /** What people look the event up by, such as `s3://bucket/key`. */
  subject?: string;
  /** Stored, and given to templates as `trigger`. */
  data: Data;
  /** Keeps the event with this outcome instead of running the flow. */
  refusal?: { outcome: "DUPLICATE" | "EMPTY" | "FILTERED" | "INVALID" | "REJECTED"; reason: string };
  /** Stored with the event. If an `expect` does not hold, another look got there first and the event is a DUPLICATE. */
  marks?: MarkChange[];
  /**
   * An event from `unstarted` that this one replaces, unless this one is refused.
   * If that has started meanwhile, this one is a DUPLICATE and its marks are not stored.
   */
  supersedes?: string;
}

export interface TriggerInfo {
  readonly namespace: string;
  readonly flowId: string;
  readonly revision: number;
  readonly triggerId: string;
}

export interface TriggerContext<Config> {
  /** Rendered anew for each poll, request or connection, so a changed secret takes effect. */
  readonly config: Config;
  readonly info: TriggerInfo;
  readonly host: Host;
  readonly files: EventFiles;
  readonly marks: Marks;
  /** The data of those of these events that have yet to start, and so can be superseded. */
  unstarted(eventIds: string[]): Promise<Map<string, Data>>;
}

/** A trigger's own answer to "why did this not fire?". */
export interface Explanation {
  /** Whether the trigger would fire for this address at all. */
  covered: boolean;
  /** Whether it has yet to deal with what is there now. */
  pending?: boolean;
  reason: string;
  /** Text in the stored data of any event that includes the address without having it as its subject. */
  mention?: string;
}

export interface EmitContext<Config> extends TriggerContext<Config> {
  /**
   * Stores the events, their executions and the position in one synced transaction. Acknowledge the source only after
   * it resolves. A position whose `expect` does not hold is skipped.
   */
  emit(events: SourceEvent[], position?: MarkChange[]): Promise<Admission[]>;
}

export interface SourceContext<Config> extends EmitContext<Config> {
  /** Aborts when the trigger is changed, paused or removed, or this node stops or loses it. */
  readonly signal: AbortSignal;
  /** Says that the source is reachable. A poll that returns says so by itself. A `warning` shows in the health. */
  healthy(status?: { lag?: number; warning?: string }): void;
  /** How many of the flow's executions have yet to start, counted up to `atMost`: the cue to read more slowly. */
  backlog(atMost: number): Promise<number>;
  /** Those of the source's names that an earlier event had or covered. */
  seen(identities: string[]): Promise<Set<string>>;
}

const LONGEST_BACKLOG = 2000;

/** False while the flow is far behind. A source that keeps its messages is the better place for them to wait. */
export async function hasRoom({ backlog }: Pick<SourceContext<unknown>, "backlog">): Promise<boolean> {
  return (await backlog(LONGEST_BACKLOG)) < LONGEST_BACKLOG;
}

export interface PushContext<Config> extends EmitContext<Config> {
  readonly request: PushRequest;
  /** Resolves when the execution ends, on whichever node it runs. */
  finished(executionId: string): Promise<FinishedExecution>;
}

export interface StoredEventContext<Config> extends TriggerContext<Config> {
  readonly eventId: string;
  readonly data: Data;
  readonly signal: AbortSignal;
  /** Stores marks with no event. */
  remember(changes: MarkChange[]): Promise<void>;
}

/** Work on the source that belongs to an execution. It is durable: tried again, also after a crash, until it returns. */
export interface FollowUp<Config> {
  /** Whether there is any, judged from the trigger as written. */
  wanted(given: Data): boolean;
  /** Before the first task. Any error but an `unavailable` one fails the execution. */
  before?(context: StoredEventContext<Config>): Promise<void>;
  after?(context: StoredEventContext<Config>, state: FinalState): Promise<void>;
}

/**
 * An adapter knows only its source. Filters, deduplication, retrying with back-off and health belong to intake.
 * It is pushed to (`receive`), asks now and then (`poll`), stays connected (`listen`), or does several of these.
 */
export interface TriggerDefinition<Schema extends z.ZodObject = z.ZodObject> extends Definition<Schema> {
  kind: "trigger";
  /** What templates see as `trigger`. */
  event: z.ZodObject;
  /** The default of `allowConcurrent`. When false, the trigger's executions queue in order. */
  concurrent: boolean;
  /** For a type that has a limit of its own in place of `allowConcurrent`: how many of its executions run at once. */
  limit?(given: Data): number;
  /** Turns stored `data` into `trigger`, for what is better derived than stored twice. */
  variables?(data: Data): Data;
  /** Names the source, without credentials. Marks and identities start afresh when it changes. */
  source?(config: z.output<Schema>): string;

  /** The last segment of the trigger's URL; undefined when this config takes no pushes. */
  pushKey?(config: z.output<Schema>): string | undefined;
  receive?(context: PushContext<z.output<Schema>>): Promise<PushReply>;

  /** Milliseconds between polls; undefined when this config does not poll. */
  pollInterval?(config: z.output<Schema>): number | undefined;
  poll?(context: SourceContext<z.output<Schema>>): Promise<void>;

  /** True by default. */
  listens?(config: z.output<Schema>): boolean;
  /** Runs until `signal` aborts. If it throws or returns sooner, it is started again. */
  listen?(context: SourceContext<z.output<Schema>>): Promise<void>;
  /** For a source that shares itself out among readers. Otherwise one node at a time runs the trigger. */
  listensOnEveryNode?: boolean;

  /** For a trigger whose source is the clock. Its events are the slots of this timetable. */
  timetable?(config: z.output<Schema>): Timetable;
  /** For a trigger with windows: the others that it waits for, judged from the trigger as written. */
  upstreams?(given: Data): Upstream[];

  /** For a trigger whose source is the service itself. */
  observer?: Observer<z.output<Schema>>;

  /** Serves an event's file that is not in our storage. */
  openFile?(context: StoredEventContext<z.output<Schema>>, name: string): Promise<{ body: Readable; size: number }>;
  followUp?: FollowUp<z.output<Schema>>;
  /** For `tripline why`: what only the trigger can say about an address such as `s3://bucket/key`. */
  explain?(context: TriggerContext<z.output<Schema>>, address: string): Promise<Explanation>;
}

export function defineTrigger<Schema extends z.ZodObject>(
  definition: Omit<TriggerDefinition<Schema>, "kind">,
): TriggerDefinition<Schema> {
  return { kind: "trigger", ...definition };
}
