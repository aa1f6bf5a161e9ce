import type { ChildCondition } from "../plugin/fields.ts";
import type { TriggerDefinition } from "../plugin/trigger.ts";
import { refuseBareExpressions } from "./bare-expressions.ts";
import type { Filter, Trigger } from "./compiled.ts";
import type { Reading, Site } from "./config/site.ts";
import type { RenderedKey } from "./keys/fields.ts";
import type { triggerKeys } from "./keys/trigger.ts";
import type { Loader } from "./loader.ts";
import { type MapNode, nearestNode, toData } from "./yaml/nodes.ts";

export function compileTrigger(node: MapNode, _site: Site, loader: Loader): Trigger | undefined {
  const earlierReadings = loader.readings.length;
  const step = loader.compileStep<TriggerDefinition, typeof triggerKeys>("trigger", node);
  // To a trigger, `outputs` and `inputs` can only be those of another flow's execution.
  const readings = loader.readings.splice(earlierReadings);
  for (const reading of readings) if (reading.path[0] === "vars") loader.readings.push(reading);
  if (!step) return undefined;

  const { definition, ownNode, config, common } = step;
  const { when, conditions = [] } = common;
  loader.triggerNodes.push(step.node);
  refuseBareExpressions(step.node, ["when", "dedupe.key", "batch.key", "batch.until"], loader.problems);
  if (definition.poll || definition.listen || definition.timetable) doubtEventReadings(step.ownReadings, loader);
  const stateKey = common.stateKey ?? common.id;
  if (definition.timetable) claimCursor(stateKey, step.node, loader);
  // Spelled out, since a spread would give each trigger a layout of its own, which is slow to make and to read.
  return {
    id: common.id,
    description: common.description,
    disabled: common.disabled,
    stopAfter: common.stopAfter,
    inputs: common.inputs,
    labels: common.labels,
    dedupe: common.dedupe,
    batch: common.batch,
    expect: common.expect,
    at: loader.problems.locate(node.offset),
    definition,
    given: toData(ownNode),
    config,
    allowConcurrent: common.allowConcurrent ?? definition.concurrent,
    stateKey,
    reads: new Set(readings.map(({ path }) => path[0] ?? "")),
    filters: [...(when ? [whenFilter(when)] : []), ...(conditions as (ChildCondition & Filter)[])],
  };
}

function doubtEventReadings(readings: Reading[], { problems }: Loader): void {
  for (const { path, guarded, offset } of readings) {
    if (path[0] !== "trigger" || guarded) continue;
    problems.warn(offset(), {
      code: "flow.no-event-yet",
      problem: 'This key is rendered before there is an event, so reading "trigger" here makes the trigger fail.',
      fix: 'Read the event in "when", "inputs", "labels" or a task.',
    });
  }
}

function claimCursor(stateKey: string, node: MapNode, { cursorKeys, problems }: Loader): void {
  if (cursorKeys.has(stateKey)) {
    problems.add(nearestNode(node, ["stateKey"]).offset, {
      code: "flow.shared-cursor",
      problem: `Two time triggers keep their position under "${stateKey}", so only one of them would fire.`,
      fix: "Give each its own id and stateKey.",
    });
  }
  cursorKeys.add(stateKey);
}

function whenFilter({ written, reads, render }: RenderedKey<boolean>): Filter {
  return { label: `when: ${String(written).trim()}`, readsEvent: reads.has("trigger"), holds: render };
}
