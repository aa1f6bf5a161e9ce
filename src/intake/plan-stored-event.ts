import type { Flow, Trigger } from "../flow/compiled.ts";
import { type PlannedExecution, storedTriggerVariables } from "../flow/new-execution.ts";
import { FlowScope } from "../flow/scope.ts";
import { BATCH_JSON_START, isBatch, memberIds } from "../model/batch.ts";
import type { Particulars } from "../model/execution.ts";
import { parseJson } from "../model/json.ts";
import type { Scope } from "../model/template.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import type { IntakeParts } from "./parts.ts";
import { eventScope, planForEvent } from "./prepare.ts";

/** Plans the execution of an event that is already stored as `json`: a batch, or one that was held or is replayed. */
export function planStoredEvent(
  parts: IntakeParts,
  flow: Flow,
  trigger: Trigger | undefined,
  json: string,
  given?: Particulars,
): MaybePromise<PlannedExecution> {
  const scope = storedEventScope(parts, flow, trigger, json);
  const hasFilesOfOthers = json.startsWith(BATCH_JSON_START) && json.includes("kestra:///");
  const mayInherit = hasFilesOfOthers || trigger?.definition.observer?.inheritance;
  const particulars = mayInherit ? withInheritance(given, trigger, parseJson(json) as Data) : given;
  return planForEvent({ flow, trigger, scope, now: parts.host.clock.now(), particulars });
}

function withInheritance(given: Particulars | undefined, trigger: Trigger | undefined, data: Data): Particulars {
  const events = isBatch(data) ? data.events : [data];
  const inherited = events.flatMap((event) => trigger?.definition.observer?.inheritance?.(event) ?? []);
  const ownFiles = isBatch(data) ? memberIds(data.$batch) : [];
  return {
    ...given,
    grantedFiles: [
      ...(given?.grantedFiles ?? []),
      ...ownFiles,
      ...inherited.flatMap(({ grantedFiles }) => grantedFiles),
    ],
    causes: [...new Set(inherited.flatMap(({ causes }) => causes))],
  };
}

/** What the keys that shape an execution see of its stored event. */
export function storedEventScope(parts: IntakeParts, flow: Flow, trigger: Trigger | undefined, json: string): Scope {
  if (!trigger?.batch && !json.startsWith(BATCH_JSON_START)) {
    return eventScope(parts, flow, trigger, parseJson(json) as Data);
  }
  let variables: Data | undefined;
  return new FlowScope(flow, parts.surroundings, () => {
    variables ??= storedTriggerVariables(trigger, json);
    return variables;
  });
}
