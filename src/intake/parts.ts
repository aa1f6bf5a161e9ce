import type { Flows } from "../flow/compiled.ts";
import type { Surroundings } from "../flow/scope.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { Catalogue } from "../plugin/catalogue.ts";
import type { Host } from "../plugin/ports.ts";
import type { FileStorage } from "../store/files/storage.ts";
import type { Store } from "../store/store.ts";
import type { Listeners } from "./notices/listeners.ts";

/** What intake is built from. */
export interface IntakeParts {
  readonly host: Host;
  readonly store: Store;
  readonly jobs: Jobs;
  readonly flows: Flows;
  readonly listeners: Listeners;
  readonly catalogue: Catalogue;
  readonly storage: FileStorage;
  readonly surroundings: Surroundings;
  /** How long identities are kept, in milliseconds. */
  readonly retention: number;
  /** Throws an `unavailable` error while there is too little disk left to take on more work. */
  checkRoom(): void;
}
