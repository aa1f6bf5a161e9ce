import { eventOperations } from "./events.ts";
import { executionOperations } from "./executions/index.ts";
import { flowOperations } from "./flows/index.ts";
import { keyValueOperations } from "./key-values.ts";
import type { InputOf, Operation, OutputOf } from "./operation.ts";
import { getOverview } from "./overview.ts";
import { peopleOperations } from "./people/index.ts";
import { timeOperations } from "./time/index.ts";
import { triggerOperations } from "./triggers/index.ts";
import { why } from "./why/index.ts";

/** Everything that a user can ask. */
export const operations = [
  // One line for each family.
  getOverview,
  ...flowOperations,
  ...executionOperations,
  ...eventOperations,
  why,
  ...triggerOperations,
  ...keyValueOperations,
  ...peopleOperations,
  ...timeOperations,
] satisfies Operation[];

/** The API as types alone, by each operation's name: what the web UI is built against. */
export type Api = {
  [O in (typeof operations)[number] as O["name"]]: { route: O["route"]; input: InputOf<O>; output: OutputOf<O> };
};
