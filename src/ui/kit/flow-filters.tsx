import type { ReactNode } from "react";
import { POLL, useApi } from "../api/queries.ts";
import type { FlowName } from "../api/types.ts";
import { SelectFilter } from "./filters.tsx";
import { useUrlState } from "./url-state.ts";

export function useFlowNames(): FlowName[] {
  return useApi("flows.names", {}, { poll: POLL.never }).data?.results ?? [];
}

export function NamespaceFilter(): ReactNode {
  const namespaces = useFlowNames().map(({ namespace }) => namespace);
  return <SelectFilter name="namespace" label="Namespace" any="All namespaces" values={namespaces} />;
}

export function FlowFilter(): ReactNode {
  const namespace = useUrlState().get("namespace");
  const flows = useFlowNames().filter((flow) => flow.namespace === (namespace ?? flow.namespace));
  return <SelectFilter name="flowId" label="Flow" any="All flows" values={flows.map(({ flowId }) => flowId)} />;
}
