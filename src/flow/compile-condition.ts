import { toJson } from "../model/json.ts";
import { andThen } from "../model/maybe.ts";
import type { Data } from "../model/value.ts";
import type { ConditionDefinition } from "../plugin/condition.ts";
import type { ChildCondition } from "../plugin/fields.ts";
import type { Config, Filter, Rendered } from "./compiled.ts";
import type { Site } from "./config/site.ts";
import type { conditionKeys } from "./keys/trigger.ts";
import type { Loader } from "./loader.ts";
import { type MapNode, toData } from "./yaml/nodes.ts";

export function compileCondition(node: MapNode, site: Site, loader: Loader): (Filter & ChildCondition) | undefined {
  const step = loader.compileStep<ConditionDefinition, typeof conditionKeys>("condition", node);
  if (!step) return undefined;
  const { definition, config, ownNode } = step;
  const given = toData(ownNode);
  const readsEvent = definition.readsEvent === true || step.reads.has("trigger");
  // So that a condition that holds this one reads the event too.
  if (readsEvent) site.usage.names.add("trigger");
  return {
    type: definition.type,
    label: `${definition.type} ${toJson(given)}`,
    given,
    config,
    readsEvent,
    holds: testOf(definition, config),
  };
}

function testOf(definition: ConditionDefinition, config: Rendered<Config>): Filter["holds"] {
  return (scope) =>
    andThen(config.render(scope), (rendered) =>
      definition.test({
        config: rendered,
        trigger: scope.get("trigger") as Data | undefined,
        now: scope.functions.now(),
        holds: (child) => (child as Filter & ChildCondition).holds(scope),
      }),
    );
}
