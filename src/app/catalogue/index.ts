import { TriplineError } from "../../model/problem.ts";
import type { AnyDefinition, Catalogue } from "../../plugin/catalogue.ts";
import * as control from "./control.ts";
import * as core from "./core.ts";
import * as http from "./http.ts";
import * as messaging from "./messaging.ts";
import * as scripts from "./scripts.ts";
import * as storage from "./storage.ts";
import * as time from "./time.ts";

const families: Record<string, AnyDefinition>[] = [core, control, http, scripts, storage, time, messaging];

/** The built-in types, and any that the user brings. */
export function createCatalogue(extra: AnyDefinition[] = []): Catalogue {
  const catalogue = new Map<string, AnyDefinition>();
  for (const definition of [...families.flatMap(Object.values), ...extra]) {
    if (catalogue.has(definition.type)) {
      throw new TriplineError("plugin.duplicate-type", {
        problem: `The type "${definition.type}" is defined twice.`,
        fix: "Give the plugin's type a name of its own.",
      });
    }
    catalogue.set(definition.type, definition);
  }
  return catalogue;
}
