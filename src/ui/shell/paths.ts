import { queryOf } from "../api/client.ts";
import type { FlowName, TriggerName } from "../api/types.ts";

const join = (...segments: string[]): string => `/${segments.map(encodeURIComponent).join("/")}`;

/** Where each view is. */
export const paths = {
  flow: ({ namespace, flowId }: FlowName): string => join("flows", namespace, flowId),
  execution: (id: string): string => join("executions", id),
  executions: (filter: object): string => `/executions${queryOf(filter)}`,
  event: (id: string): string => join("events", id),
  events: (filter: object): string => `/events${queryOf(filter)}`,
  trigger: ({ namespace, flowId, triggerId }: TriggerName): string => join("triggers", namespace, flowId, triggerId),
  windows: ({ namespace, flowId, triggerId }: TriggerName, at?: string): string =>
    join("windows", namespace, flowId, triggerId) + queryOf({ at }),
};
