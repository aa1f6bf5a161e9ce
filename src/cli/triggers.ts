import type { TriggerView } from "../operations/triggers/view.ts";
import { printTable, shortTime } from "./output.ts";

export const nameOf = ({ namespace, flowId, triggerId }: TriggerView): string => `${namespace}/${flowId}/${triggerId}`;

export function printTriggers(views: TriggerView[]): void {
  printTable(
    views,
    {
      TRIGGER: nameOf,
      TYPE: ({ type }) => type.replace("io.kestra.plugin.", ""),
      HEALTH: ({ health }) => health,
      "LAST SUCCESS": ({ lastSuccess }) => shortTime(lastSuccess),
      NEXT: ({ next }) => shortTime(next),
      LAG: ({ lag }) => lag,
      NOTE: (view) => view.pausedBecause ?? (view.health === "FAILING" ? view.lastError : view.warning),
    },
    "No triggers.",
  );
}
