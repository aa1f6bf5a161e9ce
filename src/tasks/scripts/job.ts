import type { Environment } from "./process/environment.ts";

/** A script that is ready to run, as a process or in a container. */
export interface Job {
  /** Unique to this attempt. */
  id: string;
  /** Undefined for `/bin/sh -c`. */
  interpreter: string[] | undefined;
  source: string;
  /** On top of what the script inherits. */
  env: Environment;
  folder: string;
  /** Further folders that a container must see, at the same paths. */
  mounts: string[];
}
