import { type SourceLocation, TriplineError } from "../../model/problem.ts";
import { Draft, idFrom } from "../draft.ts";
import { Findings, startOf, unreadable } from "../findings.ts";
import { readSources, readText } from "../sources.ts";
import { checkNamespace, type Destination, type ImportReport, writeFlows } from "../write-flows.ts";
import { convert, typePropertiesOf } from "./convert.ts";
import { type Definition, findTriggers, readJson } from "./definitions.ts";
import { Fields } from "./fields.ts";

export interface AdfOptions extends Destination {
  /** Data Factory has run all that was due by then. */
  cutOver: number;
  /** The path of an ARM parameters file. */
  parameters?: string;
  /** The pipelines are a Synapse workspace's. Only a template says so by itself. */
  synapse?: boolean;
}

interface Located extends Definition {
  at: SourceLocation;
}

export function importAdf(paths: readonly string[], options: AdfOptions): ImportReport {
  checkNamespace(options.namespace);
  const findings = new Findings();
  const definitions = readDefinitions(paths, readParameters(options.parameters), findings);
  const triggerNamed = (name: string): Fields | undefined => {
    const definition = definitions.get(idFrom(name));
    return definition && typePropertiesOf(definition);
  };

  for (const [id, definition] of definitions) {
    const draft = new Draft(id, subjectOf(definition.name), definition.at);
    const isSynapse = definition.isSynapse || options.synapse === true;
    findings.attempt(draft.at, draft.subject, () => {
      convert({ ...definition, isSynapse }, { draft, cutOver: options.cutOver, triggerNamed }, options);
      findings.drafts.push(draft);
    });
  }
  return writeFlows(findings, options);
}

/** By the ids of their flows. */
function readDefinitions(paths: readonly string[], parameters: Fields, findings: Findings): Map<string, Located> {
  const definitions = new Map<string, Located>();
  for (const { file, text, wasNamed } of readSources(paths, (name) => /\.json$/i.test(name), findings)) {
    const at = startOf(file);
    const triggers = findings.attempt(at, undefined, () => {
      const found = findTriggers(readJson(text), file, parameters);
      if (found.length > 0) return found;
      if (wasNamed)
        throw unreadable("The file holds no trigger.", "Name a trigger's file, a template or their folder.");
      findings.passedOver.push(file);
      return [];
    });

    for (const { writtenName, read } of triggers ?? []) {
      findings.attempt(at, subjectOf(writtenName), () => {
        const definition = read();
        if (!definition) return void findings.passedOver.push(`${file}: ${writtenName}, whose condition is false`);
        const id = idFrom(definition.name);
        const earlier = definitions.get(id);
        if (earlier) throw nameTaken(id, earlier);
        definitions.set(id, { ...definition, at });
      });
    }
  }
  return definitions;
}

function readParameters(file: string | undefined): Fields {
  if (file === undefined) return new Fields({});
  try {
    const document = new Fields(readJson(readText(file)));
    return document.has("parameters") ? document.child("parameters") : document;
  } catch (error) {
    throw error instanceof TriplineError ? unreadable(`${file}: ${error.problem}`, error.fix) : error;
  }
}

function subjectOf(name: string): string {
  return `Trigger "${name}"`;
}

// Importing both under different ids would start the pipelines twice, if they are one trigger in two files.
function nameTaken(id: string, earlier: Located): TriplineError {
  return new TriplineError("import.name-taken", {
    problem: `Its flow would be "${id}", like that of "${earlier.name}" in ${earlier.at.file}.`,
    fix: "If they are different triggers, rename one, or import each factory with its own --namespace and --out.",
  });
}
