import type { z } from "zod";
import type { Labels } from "../model/execution.ts";
import type { FinalState } from "../model/states.ts";
import type { Vault } from "../model/template.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";
import type { Definition } from "./definition.ts";
import type { ChildTask, InputForm } from "./fields.ts";
import type { StepContext } from "./task.ts";

/** How the children of one `run` call differ from the control itself. */
export interface Branch {
  /** Tells repeated runs of the same children apart. */
  iteration?: number;
  /** The loop item: `taskrun.value`, and the key under which the children's outputs are kept. */
  value?: string;
  /** Extra top-level names for the children's templates, such as `item`. */
  variables?: Data;
  sharedFolder?: string;
  /** The children read one another's outputs with no item as a key, and no task outside the branch reads them. */
  isolated?: boolean;
}

export interface Wait {
  /** Epoch milliseconds. Compute it inside `once`, or from `startedAt`, so that a replay waits for the same moment. */
  until?: number;
  /** Also ends when the execution is resumed, and shows it as PAUSED meanwhile. */
  resumable?: boolean;
}

export interface SubflowRequest {
  namespace: string;
  flowId: string;
  revision?: number;
  inputs?: Data;
  labels?: Labels;
  inheritLabels?: boolean;
  startAt?: number;
  wait: boolean;
}

export interface SubflowResult {
  executionId: string;
  /** Both absent when the parent does not wait. */
  state?: FinalState;
  outputs?: Data;
  /** The same with the SECRET ones still encrypted, for putting in a file. */
  sealedOutputs?: Data;
}

/**
 * A control is replayed from its start each time its execution resumes, and finished children answer from the journal.
 * So all that it awaits must come from this context, with anything else wrapped in `once`.
 */
export interface ControlContext<Config> extends StepContext<Config> {
  /** When this attempt began. The same on every replay. */
  readonly startedAt: number;
  /** The extra names that the controls around this one gave it. */
  readonly variables: Data | undefined;
  /** For a secret of the control's own that it keeps with `once`. */
  readonly vault: Vault;
  /** What `once` has kept under this name, if it has been reached. */
  recall<T extends Value>(name: string): T | undefined;
  /** Runs tasks in order, stopping after one that fails, and gives the worst state. */
  run(tasks: readonly ChildTask[], branch?: Branch): Promise<FinalState>;
  /** Gives what the resume request sent, or undefined when the time came first. The execution may leave memory. */
  wait(name: string, wait: Wait): Promise<Value | undefined>;
  /** Starts another flow, once for each `name`. */
  spawn(name: string, request: () => MaybePromise<SubflowRequest>): Promise<SubflowResult>;
  /** What the children of a branch see as `outputs`. */
  outputsIn(branch: Branch): Data;
  /** Resolves once all results so far are stored. Await it before an outside effect of the control's own. */
  stored(): Promise<unknown>;
  /** Makes the next `run` repeat a child, for when what it made is lost. False if no task in it had ended. */
  restartChild(task: ChildTask): boolean;
  /** Publishes outputs before the control ends, so that its children can read them. */
  setOutputs(outputs: Data): void;
  /** Ends the whole execution in this state, once running tasks have finished. */
  exit(state: FinalState): void;
}

export interface ControlResult {
  state: FinalState;
  outputs?: Data;
}

export interface ControlDefinition<Schema extends z.ZodObject = z.ZodObject> extends Definition<Schema> {
  kind: "control";
  output?: z.ZodObject;
  /**
   * A container takes `errors` and `finally`, and hands its `retry` down to its children.
   * Any other control is retried itself, like a task.
   */
  container?: boolean;
  /**
   * When a failed execution is restarted, a control goes on where it was, and only its failed children run again.
   * It can instead begin `afresh`, or `forget` the names under which `once` kept something about its failure.
   */
  onRestart?: "afresh" | { forget: string[] };
  /** Its outputs are also read under its id with each of these added. */
  outputSuffixes?: string[];
  /** As if it always had `allowFailure: true`. */
  allowsFailure?: boolean;
  /** What a request to resume it must give. */
  resumeForm?(config: z.output<Schema>): InputForm | undefined;
  run(context: ControlContext<z.output<Schema>>): Promise<ControlResult>;
  /**
   * Ends what it began outside, after its execution was killed while it ran. `run` cannot, since it is not replayed
   * then. It may use `once` and `recall`, but neither wait nor run tasks.
   */
  onKill?(context: ControlContext<z.output<Schema>>): Promise<void>;
}

export function defineControl<Schema extends z.ZodObject>(
  definition: Omit<ControlDefinition<Schema>, "kind">,
): ControlDefinition<Schema> {
  return { kind: "control", ...definition };
}
