import type { Flow } from "../flow/compiled.ts";
import { type FlowKey, splitFlowKey } from "../model/execution.ts";
import { TriplineError } from "../model/problem.ts";
import { STOP_KEY } from "../store/journal-keys.ts";
import type { ExecutionStart } from "../store/rules/claim.ts";

/**
 * An execution whose revision does not load waits for it, by throwing `error`. One that was told to stop must still
 * end, free its gates and tell its parent, and does so on a flow with nothing in it.
 */
export function flowToEndOn(key: FlowKey, { revision, entries }: ExecutionStart, error: unknown): Flow {
  const isUnloadable = error instanceof TriplineError && error.code === "flow.unloadable";
  if (!isUnloadable || !entries.some((entry) => entry.key === STOP_KEY)) throw error;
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
    concurrency: undefined,
    rateLimit: undefined,
    retry: undefined,
    triggers: [],
    tasks: [],
    errors: [],
    finally: [],
    afterExecution: [],
    inputs: [],
    resolveInputs: () => undefined,
    askInputs: async () => [],
    outputs: undefined,
    secrets: { inputs: [], outputs: [] },
  };
}
