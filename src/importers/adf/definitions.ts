import { basename } from "node:path";
import stripJsonComments from "strip-json-comments";
import { parseJson } from "../../model/json.ts";
import { describeError } from "../../model/problem.ts";
import { isData, type Value } from "../../model/value.ts";
import { unreadable } from "../findings.ts";
import { ArmScope } from "./arm.ts";
import { Fields } from "./fields.ts";
import { Untranslatable } from "./syntax.ts";

const DEEPEST_JSON = 200;
const TRIGGER_RESOURCE = /^(microsoft\.datafactory\/factories\/|microsoft\.synapse\/workspaces\/)?triggers$/i;

/** A trigger, out of its wrapping. */
export interface Definition {
  name: string;
  /** With `type`, `runtimeState`, `typeProperties` and the pipelines. */
  properties: Fields;
  isSynapse: boolean;
  defaultedParameters: string[];
}

/** A trigger that has been found. Reading it may fail, and then fails alone. */
export interface Found {
  writtenName: string;
  /** Undefined for one that its template does not deploy. */
  read(): Definition | undefined;
}

interface Surroundings {
  file: string;
  template: Fields;
  parameters: Fields;
  isSynapse: boolean;
  /** The resources around it, outermost first. */
  parents: Fields[];
}

export function readJson(text: string): Value {
  try {
    return parseJson(stripJsonComments(text, { trailingCommas: true }), DEEPEST_JSON);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const position = /position (\d+)/.exec(error.message)?.[1];
    const line = position && ` on line ${text.slice(0, Number(position)).split("\n").length}`;
    const cause = describeError(error).replace(/ in JSON at position.*|\s+/gs, " ");
    throw unreadable(`The file is not JSON${line ?? ""}: ${cause.trim()}.`, "Correct it, or export it again.");
  }
}

/** `parameters` holds the entries of an ARM parameters file. */
export function findTriggers(document: Value, file: string, parameters: Fields): Found[] {
  return [...search(document, { file, parameters, template: new Fields({}), isSynapse: false, parents: [] })];
}

function* search(value: Value | undefined, around: Surroundings): Generator<Found> {
  if (Array.isArray(value)) for (const item of value) yield* search(item, around);
  if (!isData(value)) return;

  const fields = new Fields(value);
  const type = typeOf(fields);
  const isSynapse = around.isSynapse || /^microsoft\.synapse\//i.test(type);
  const properties = new Fields(fields.get("properties"));
  const isBare = [fields, properties].some(looksLikeTrigger);
  if (isBare || (TRIGGER_RESOURCE.test(type) && (type.includes("/") || holdsTriggers(around.parents.at(-1))))) {
    yield found(fields, { ...around, isSynapse });
    return;
  }

  // The REST API's list.
  yield* search(fields.list("value"), around);
  const inside = type
    ? { ...around, isSynapse, parents: [...around.parents, fields] }
    : { ...around, template: fields };
  yield* search(resourcesOf(fields), inside);

  if (type.toLowerCase() !== "microsoft.resources/deployments") return;
  const template = new Fields(properties.get("template"));
  const hasOwnScope = /^inner$/i.test(String(new Fields(properties.get("expressionEvaluationOptions")).get("scope")));
  const ownScope = hasOwnScope && { template, parameters: passedParameters(properties, around) };
  yield* search(resourcesOf(template), { ...inside, ...ownScope });
}

function typeOf(fields: Fields): string {
  const type = fields.get("type");
  return typeof type === "string" ? type.trim() : "";
}

/** One whose type is misspelt is known by the keys that only triggers have, so that it is not passed over. */
function looksLikeTrigger(fields: Fields): boolean {
  const type = typeOf(fields);
  if (/^\w+trigger$/i.test(type)) return true;
  return /^[\w ]+$/.test(type) && ["runtimeState", "pipelines", "pipeline"].some((key) => fields.has(key));
}

function holdsTriggers(parent: Fields | undefined): boolean {
  return parent !== undefined && /^microsoft\.(datafactory|synapse)\//i.test(typeOf(parent));
}

/** Templates from Bicep may have them in a map, by their symbolic names. */
function resourcesOf(fields: Fields): Value[] {
  const resources = fields.get("resources");
  return isData(resources) ? (Object.values(resources) as Value[]) : fields.list("resources");
}

/** What a template hands to one nested in it. A value that cannot be worked out fails only a trigger that reads it. */
function passedParameters(deployment: Fields, { template, parameters }: Surroundings): Fields {
  const passed = Object.entries(new Fields(deployment.get("parameters")).data).map(([name, entry]) => [
    name,
    {
      get value() {
        return new ArmScope(template, parameters).resolve(new Fields(entry).get("value") ?? "");
      },
    },
  ]);
  return new Fields(Object.fromEntries(passed));
}

function found(resource: Fields, { file, template, parameters, isSynapse, parents }: Surroundings): Found {
  const body = resource.get("properties") ?? resource.data;
  const named = resource.get("name") ?? new Fields(body).get("name");
  const writtenName = typeof named === "string" ? named.trim() : basename(file).replace(/\.json$/i, "");

  function read(): Definition | undefined {
    if (!resource.has("apiVersion")) {
      return { name: writtenName, properties: new Fields(body), isSynapse, defaultedParameters: [] };
    }
    const scope = new ArmScope(template, parameters);
    for (const level of [...parents, resource]) {
      if (scope.resolve(level.get("condition") ?? true) === false) return undefined;
      if (!level.has("copy")) continue;
      throw new Untranslatable("It is made by an ARM copy loop.", "Export the deployed triggers, and import those.");
    }
    const name = scope.resolveName(writtenName);
    const properties = new Fields(scope.resolve(body));
    return { name, properties, isSynapse, defaultedParameters: [...scope.defaulted] };
  }
  return { writtenName, read };
}
