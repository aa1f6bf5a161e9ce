import { type Schema, shapeOf } from "../../src/flow/config/shape.ts";
import { inputDeclarations, outputDeclarations } from "../../src/flow/inputs/declarations.ts";
import { flowKeys } from "../../src/flow/keys/flow.ts";
import { containerKeys } from "../../src/flow/keys/task.ts";
import { triggerKeys } from "../../src/flow/keys/trigger.ts";
import { retryPolicy } from "../../src/plugin/retry.ts";
import { keyRows, keyTable, mergeOptions, page } from "./markdown.ts";

export function flowPage(): string {
  return page(
    "The keys of a flow",
    "Durations are ISO 8601, such as `PT30S` or `P7D`. [Flows](../flows.md) explains how these keys work together.",
    "## Flow",
    keyTable(keyRows(flowKeys.shape, { inputs: "list of [inputs](#inputs)", outputs: "list of [outputs](#outputs)" })),
    "## Every task",
    "Only a task that holds other tasks takes `errors` and `finally`.",
    keyTable(keyRows(containerKeys.shape)),
    "## Every trigger",
    keyTable(keyRows(triggerKeys.shape)),
    "## Retry",
    unionTable(retryPolicy),
    "## Inputs",
    unionTable(inputDeclarations),
    "## Outputs",
    unionTable(outputDeclarations),
  );
}

function unionTable(schema: Schema): string {
  const shape = shapeOf(schema);
  if (shape.kind === "list") return unionTable(shape.item);
  const options = shape.kind === "union" ? shape.options.map(shapeOf) : [shape];
  return keyTable(
    mergeOptions(
      options.map((option) => (option.kind === "object" ? keyRows(option.fields) : [])),
      "type",
    ),
  );
}
