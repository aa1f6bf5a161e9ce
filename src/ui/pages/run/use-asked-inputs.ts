import { POLL, useApi } from "../../api/queries.ts";
import { useRole } from "../../api/session.ts";
import type { Flow } from "../../api/types.ts";
import { areComputed, type InputValues } from "./input-fields.tsx";

/** Whose form it is: a flow's, or a pause's. */
type Asker = { namespace: string; flowId: string } | { id: string; taskRunId?: string };

/** The inputs that are asked for beside these values, each with its choices. Failing an answer, all as declared. */
export function useAskedInputs(asker: Asker, inputs: Flow["inputs"], values: InputValues): Flow["inputs"] {
  const texts = Object.entries(values).map(([id, value]) => [id, value instanceof File ? value.name : value]);
  const { data, isLoading } = useApi(
    "flowId" in asker ? "flows.inputs" : "executions.resumeInputs",
    { ...asker, inputs: Object.fromEntries(texts) },
    { enabled: useRole("operator") && areComputed(inputs), poll: POLL.never, keepLast: true },
  );
  if (!data) return isLoading ? inputs.filter(({ dependsOn }) => !dependsOn) : inputs;
  return inputs.flatMap((declared) => {
    const asked = data.results.find(({ id }) => id === declared.id);
    return asked ? [{ ...declared, ...asked, dependsOn: undefined }] : [];
  });
}
