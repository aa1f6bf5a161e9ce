import { TriplineError } from "../../model/problem.ts";
import { didYouMean } from "../../model/suggest.ts";
import { isData } from "../../model/value.ts";
import { type Destination, loadDraft } from "../write-flows.ts";
import { blobTrigger } from "./blob.ts";
import { customEventTrigger } from "./custom-event.ts";
import type { Definition } from "./definitions.ts";
import type { Fields } from "./fields.ts";
import type { KindContext, TriggerKind } from "./kind.ts";
import { inUtc } from "./parameters.ts";
import { pipelineTasks } from "./pipelines.ts";
import { scheduleTrigger } from "./schedule.ts";
import { windowTrigger } from "./window.ts";

const KINDS = new Map([
  ["ScheduleTrigger", scheduleTrigger],
  ["TumblingWindowTrigger", windowTrigger],
  ["BlobEventsTrigger", blobTrigger],
  ["CustomEventsTrigger", customEventTrigger],
]);

const ALTERNATIVES = new Map([
  ["reruntumblingwindowtrigger", "Import its parent, then use tripline backfill --rerun."],
  ["chainingtrigger", "Write a flow with a core.trigger.Flow."],
  ["blobtrigger", "Write a flow with an azure.storage.blob.Trigger."],
]);

/** The Azure CLI prints them among the trigger's other properties. */
export function typePropertiesOf({ properties }: Definition): Fields {
  return properties.has("typeProperties") ? properties.child("typeProperties") : properties;
}

/** Fills in the draft's flow. */
export function convert(definition: Definition, context: KindContext, destination: Destination): void {
  const { properties, defaultedParameters } = definition;
  const { draft } = context;
  const kind = kindOf(properties.required("type"));
  const trigger = kind.convert(typePropertiesOf(definition), context);
  const variables = { ...kind.variables, "trigger().starttime": inUtc("execution.startDate") };
  const tasks = pipelineTasks(definition, variables, draft);
  const annotations = properties.list("annotations").filter((item) => typeof item === "string");
  const description = [properties.text("description"), annotations.join(", ")].filter(Boolean).join("\n\n");
  draft.flow = { description: description || undefined, triggers: [trigger], ...tasks };

  if (defaultedParameters.length > 0) {
    const problem = `The template's defaults are used for ${defaultedParameters.join(", ")}.`;
    draft.warn(
      "import.arm-defaults",
      problem,
      "If you deploy it with other values, name their file with --parameters.",
    );
  }
  const state = properties.choice("runtimeState", ["Started", "Stopped", "Disabled"]);
  if (state === undefined) {
    draft.holdBack("import.no-state", "The file does not say whether it is started.", "If it is, remove disabled.");
  }

  // Data Factory keeps a trigger that ends before its first firing. A flow refuses one.
  const bounded = isData(trigger.recurrence) ? trigger.recurrence : trigger;
  if (bounded.endTime && loadDraft(draft, destination).problems.some(({ code }) => code === "time.never-fires")) {
    const problem = `It never fires before its endTime, ${bounded.endTime}, which is left out.`;
    draft.holdBack("import.never-fires", problem, "Set an endTime if it needs one, then remove disabled.");
    bounded.endTime = undefined;
  }
  if (state !== "Started" || draft.isHeldBack) trigger.disabled = true;
}

function kindOf(type: string): TriggerKind {
  for (const [name, kind] of KINDS) if (name.toLowerCase() === type.toLowerCase()) return kind;
  throw new TriplineError("import.unknown-kind", {
    problem: `A ${type} cannot be imported.`,
    fix:
      ALTERNATIVES.get(type.toLowerCase()) ??
      didYouMean(type, KINDS.keys()) ??
      "Schedules, tumbling windows, storage events and custom events can.",
  });
}
