// Node loads this on a thread of its own, as module resolution hooks. See plugins.ts.
import type { InitializeHook, ResolveHook } from "node:module";

export interface ResolverSettings {
  /** The running service's own `tripline/plugin`. */
  api: string;
  /** Marks a name to be looked up from the working directory rather than from where Tripline is installed. */
  prefix: string;
  workingDirectory: string;
}

let settings: ResolverSettings;

export const initialize: InitializeHook<ResolverSettings> = (given) => {
  settings = given;
};

export const resolve: ResolveHook = (specifier, context, next) => {
  const { api, prefix, workingDirectory } = settings;
  if (specifier === "tripline/plugin") return next(api, context);
  if (!specifier.startsWith(prefix)) return next(specifier, context);
  return next(specifier.slice(prefix.length), { ...context, parentURL: workingDirectory });
};
