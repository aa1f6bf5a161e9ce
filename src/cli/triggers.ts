import { triggerPath } from "../operations/fields.ts";
import type { TriggerView } from "../operations/triggers/view.ts";
import { printTable, shortTime } from "./output.ts";

export function printTriggers(views: TriggerView[]): void {
  printTable(
    views,
    {
      TRIGGER: triggerPath,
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
