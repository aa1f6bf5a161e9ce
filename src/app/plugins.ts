import { statSync } from "node:fs";
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { describeError, TriplineError } from "../model/problem.ts";
import type { AnyDefinition } from "../plugin/catalogue.ts";
import { PREFIX, resolvePlugins } from "./plugin-resolver.ts";

const NEEDS_ONE_OF: Record<AnyDefinition["kind"], string[]> = {
  task: ["run"],
  control: ["run"],
  trigger: ["receive", "poll", "listen", "timetable"],
  condition: ["test"],
};

/** The types that these npm packages and local files export. */
export async function loadPlugins(names: readonly string[]): Promise<AnyDefinition[]> {
  if (names.length === 0) return [];
  registerHooks({ resolve: resolvePlugins });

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
