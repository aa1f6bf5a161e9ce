import { flowTables } from "./rules/flows.ts";
import { peopleTables } from "./rules/people.ts";
import { coreTables } from "./schema.ts";
import { slots, successes } from "./slots/schema.ts";
import type { AnyTable } from "./table.ts";
import { tallies } from "./tallies.ts";

/** Every table of the current format. */
export const tables: AnyTable[] = [
  ...coreTables,
  // A feature's tables are declared beside its rules.
  ...flowTables,
  ...peopleTables,
  tallies,
  slots,
  successes,
];
