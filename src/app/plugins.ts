import { statSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { describeError, TriplineError } from "../model/problem.ts";
import type { AnyDefinition } from "../plugin/catalogue.ts";
import type { ResolverSettings } from "./plugin-resolver.ts";

const PREFIX = "tripline-plugin:";

const NEEDS_ONE_OF: Record<AnyDefinition["kind"], string[]> = {
  task: ["run"],
  control: ["run"],
  trigger: ["receive", "poll", "listen", "timetable"],
  condition: ["test"],
};

/** The types that these npm packages and local files export. */
export async function loadPlugins(names: readonly string[]): Promise<AnyDefinition[]> {
  if (names.length === 0) return [];
  // A plugin gets the running service's `tripline/plugin`, whether or not a copy is installed near it. A second copy
  // would have its own error classes and field roles, which this one would not recognise.
  const data: ResolverSettings = {
    api: new URL("./plugin.js", import.meta.url).href,
    prefix: PREFIX,
    workingDirectory: pathToFileURL("./").href,
  };
  register(new URL("./plugin-resolver.js", import.meta.url), { data });

  const definitions = new Set<AnyDefinition>();
  for (const name of names) {
    for (const definition of definitionsIn(name, await importPlugin(name))) definitions.add(definition);
  }
  return [...definitions];
}

async function importPlugin(name: string): Promise<Record<string, unknown>> {
  const isFile = statSync(name, { throwIfNoEntry: false })?.isFile();
  try {
    return await import(isFile ? pathToFileURL(name).href : PREFIX + name);
  } catch (cause) {
    throw new TriplineError("plugin.unloadable", {
      problem: `The plugin ${name} does not load: ${describeError(cause).replace(/\.$/, "")}.`,
      fix: "Give the path of an ES module, or the name of a package that is installed in the working directory.",
      cause,
    });
  }
}

function definitionsIn(name: string, exported: Record<string, unknown>): AnyDefinition[] {
  const definitions = Object.values(exported).flat().filter(isDefinition);
  const refuse = (problem: string, fix: string): never => {
    throw new TriplineError("plugin.invalid", { problem: `The plugin ${name} ${problem}`, fix });
  };
  if (definitions.length === 0)
    refuse("exports no type.", "Export what defineTask, defineTrigger or defineCondition returns.");
  for (const definition of definitions) {
    const { type, kind, config } = definition;
    const needed = NEEDS_ONE_OF[kind];
    if (!/^\w+(\.\w+)+$/.test(type))
      refuse(`has a ${kind} whose type is "${type}".`, "Name it like acme.billing.Charge.");
    if (!(config instanceof z.ZodObject)) refuse(`gives ${type} no config.`, "Make it a z.strictObject({ ... }).");
    if (!needed.some((method) => method in definition))
      refuse(`gives ${type} nothing to do.`, `Add ${needed.join(" or ")}.`);
  }
  return definitions;
}

function isDefinition(value: unknown): value is AnyDefinition {
  return Object.hasOwn(NEEDS_ONE_OF, (value as AnyDefinition | undefined)?.kind ?? "");
}
