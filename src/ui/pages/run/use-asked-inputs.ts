import { POLL, useApi } from "../../api/queries.ts";
import { useRole } from "../../api/session.ts";
import type { Flow } from "../../api/types.ts";
import { areComputed, type InputValues } from "./input-fields.tsx";

/** The inputs that a flow asks for beside these values, each with its choices. Failing an answer, all as declared. */
export function useAskedInputs({ namespace, id: flowId, inputs }: Flow, values: InputValues): Flow["inputs"] {
  const texts = Object.entries(values).map(([id, value]) => [id, value instanceof File ? value.name : value]);
  const { data, isLoading } = useApi(
    "flows.inputs",
    { namespace, flowId, inputs: Object.fromEntries(texts) },
    { enabled: useRole("operator") && areComputed(inputs), poll: POLL.never, keepLast: true },
  );
  if (!data) return isLoading ? inputs.filter(({ dependsOn }) => !dependsOn) : inputs;
  return inputs.flatMap((declared) => {
    const asked = data.results.find(({ id }) => id === declared.id);
    return asked ? [{ ...declared, ...asked, dependsOn: undefined }] : [];
  });
}
