import { type ReadConfig, selectionOf } from "../../connectors/kafka/fields.ts";
import { readProperties } from "../../connectors/kafka/properties.ts";
import { Subscription } from "../../connectors/kafka/subscription.ts";
import type { SourceContext } from "../../plugin/trigger.ts";

/** Connects a trigger, in a group of its own unless it names one. */
export function subscribe({ config, info, marks, emit, signal }: SourceContext<ReadConfig>): Promise<Subscription> {
  const selection = selectionOf(config);
  selection.groupId ??= `tripline.${info.namespace}.${info.flowId}.${info.triggerId}`;
  return Subscription.open(readProperties(config.properties), selection, signal, {
    get: (keys) => marks.get(keys),
    store: (changes) => emit([], changes),
  });
}

/**
 * Brokers come and go, and a record is known by its topic, partition, offset and time wherever it is read. So only
 * another group, which has its own offsets, makes a trigger start afresh.
 */
export function sourceOf(config: ReadConfig): string {
  return selectionOf(config).groupId ?? "";
}
