import { type ReadConfig, selectionOf } from "../../connectors/kafka/fields.ts";
import { readProperties } from "../../connectors/kafka/properties.ts";
import type { Memory, Opening } from "../../connectors/kafka/subscription.ts";
import type { SourceContext } from "../../plugin/trigger.ts";

/** How a trigger connects: in a group of its own, unless it names one. */
export function openingOf({ config, info, marks, emit, signal }: SourceContext<ReadConfig>): Opening {
  const selection = selectionOf(config);
  selection.groupId ??= `tripline.${info.namespace}.${info.flowId}.${info.triggerId}`;
  const memory: Memory = { get: (keys) => marks.get(keys), store: (changes) => emit([], changes) };
  return { properties: readProperties(config.properties), selection, memory, signal };
}

/**
 * Brokers come and go, and a record is known by its topic, partition, offset and time wherever it is read. So only
 * another group, which has its own offsets, makes a trigger start afresh.
 */
export function sourceOf(config: ReadConfig): string {
  return selectionOf(config).groupId ?? "";
}
