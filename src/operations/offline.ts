import type { Surroundings } from "../flow/scope.ts";
import type { Catalogue } from "../plugin/catalogue.ts";
import type { Host } from "../plugin/ports.ts";

/** What can be had with no store and no server: enough to check a flow, or to render a template. */
export interface Offline extends AsyncDisposable {
  /** Its settings hold the limits. */
  readonly host: Host;
  readonly catalogue: Catalogue;
  readonly surroundings: Surroundings;
}
