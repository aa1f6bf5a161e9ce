import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import type { Data } from "../../model/value.ts";
import { type Draft, idFrom, uniqueIds } from "../draft.ts";
import { literal } from "../literal.ts";
import type { Definition } from "./definitions.ts";
import { Fields } from "./fields.ts";
import { credentials } from "./kind.ts";
import { translateParameter, type Variables } from "./parameters.ts";

const CREATE_RUN = "azure.datafactory.CreateRun";

/** The keys of a flow that starts the trigger's pipelines. */
export function pipelineTasks({ properties, isSynapse }: Definition, variables: Variables, draft: Draft): Data {
  const references = [...properties.children("pipelines"), ...properties.children("pipeline")];
  const unique = uniqueIds();
  const runs = references
    .filter((reference) => Object.keys(reference.data).length > 0)
    .map((reference) => {
      const name = reference.child("pipelineReference").required("referenceName");
      const parameters = parametersOf(name, reference.child("parameters"), variables, draft);
      return { id: unique(idFrom(name)), type: CREATE_RUN, pipelineName: literal(name), parameters };
    });

  if (runs.length === 0) {
    draft.warn(
      "import.no-pipeline",
      "It starts no pipeline, so its flow only writes a log line.",
      "Give the flow tasks.",
    );
    return { tasks: [{ id: "nothing", type: "core.log.Log", message: "This trigger had no pipeline." }] };
  }
  return {
    tasks: runs.length === 1 ? runs : [{ id: unique("pipelines"), type: "core.flow.Parallel", tasks: runs }],
    pluginDefaults: [{ type: CREATE_RUN, values: { ...factoryOf(isSynapse, draft), ...credentials(draft) } }],
  };
}

function factoryOf(isSynapse: boolean, draft: Draft): Data {
  if (isSynapse) return { workspaceName: draft.setting("synapse_workspace") };
  return {
    subscriptionId: draft.setting("azure_subscription_id"),
    resourceGroupName: draft.setting("adf_resource_group"),
    factoryName: draft.setting("adf_factory"),
  };
}

function parametersOf(pipeline: string, given: Fields, variables: Variables, draft: Draft): Data | undefined {
  const entries = Object.entries(given.data).flatMap(([name, value = null]) => {
    if (/^securestring$/i.test(String(new Fields(value).get("type")))) {
      return [[literal(name), draft.secret(`${draft.id}_${idFrom(pipeline)}_${idFrom(name)}`)]];
    }
    try {
      return [[literal(name), translateParameter(value, variables)]];
    } catch (error) {
      if (!(error instanceof TriplineError)) throw error;
      // Left to its default, the parameter would have the pipeline work on the wrong data.
      draft.holdBack(
        "import.parameter-left-out",
        `The parameter "${name}" of "${pipeline}", ${toJson(value)}, is left out. ${error.problem}`,
        "Write the parameter in the flow, then remove disabled.",
      );
      return [];
    }
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
