import { type FlowKey, splitFlowKey } from "../model/execution.ts";
import { isError, type Problem, TriplineError } from "../model/problem.ts";
import type { Flow, Flows } from "./compiled.ts";

/** The triggers that compiled in a flow with errors, and what their templates read. */
export type Salvage = Pick<Flow, "triggers" | "variables" | "labels">;

/** A stored revision that has errors on this node, as after its plugin was removed. */
export class UnloadableRevision extends TriplineError {
  // Truly private, so that logging the error does not print a whole flow.
  readonly #remains: Flow;

  constructor(key: FlowKey, revision: number, problems: Problem[], salvage: Salvage | undefined) {
    const { problem, fix } = problems.find(isError) ?? {};
    super("flow.unloadable", { problem: `Revision ${revision} of ${key} does not load on this node. ${problem}`, fix });
    this.#remains = withoutTasks(key, revision, salvage);
  }

  /** Enough to end an execution on, and to see to its event: the triggers that do load, and no tasks. */
  get remains(): Flow {
    return this.#remains;
  }
}

/** A revision for the sake of one of its triggers, which may load though the rest does not. */
export async function revisionWith(flows: Flows, key: FlowKey, revision: number, triggerId: string): Promise<Flow> {
  try {
    return await flows.revision(key, revision);
  } catch (error) {
    const remains = error instanceof UnloadableRevision ? error.remains : undefined;
    if (remains?.triggers.some(({ id }) => id === triggerId)) return remains;
    throw error;
  }
}

function withoutTasks(key: FlowKey, revision: number, salvage: Salvage | undefined): Flow {
  const { namespace, flowId } = splitFlowKey(key);
  return {
    key,
    namespace,
    id: flowId,
    revision,
    source: "",
    file: undefined,
    namespaceFolder: undefined,
    description: undefined,
    disabled: false,
    labels: undefined,
    variables: undefined,
    triggers: [],
    concurrency: undefined,
    rateLimit: undefined,
    retry: undefined,
    tasks: [],
    errors: [],
    finally: [],
    afterExecution: [],
    inputs: [],
    resolveInputs: () => undefined,
    askInputs: async () => [],
    outputs: undefined,
    secrets: { inputs: [], outputs: [] },
    ...salvage,
  };
}
