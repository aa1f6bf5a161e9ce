import type { ResolveHookSync } from "node:module";
import { pathToFileURL } from "node:url";

/** Marks a name to be looked up from the working directory rather than from where Tripline is installed. */
export const PREFIX = "tripline-plugin:";

// A plugin gets the running service's `tripline/plugin`, whether or not a copy is installed near it. A second copy
// would have its own error classes and field roles, which this one would not recognise.
const API = new URL("./plugin.js", import.meta.url).href;

export const resolvePlugins: ResolveHookSync = (specifier, context, next) => {
  if (specifier === "tripline/plugin") return { url: API, shortCircuit: true };
  if (!specifier.startsWith(PREFIX)) return next(specifier, context);
  return next(specifier.slice(PREFIX.length), { ...context, parentURL: pathToFileURL("./").href });
};
