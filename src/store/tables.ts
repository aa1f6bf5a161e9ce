import { flowTables } from "./rules/flows.ts";
import { coreTables } from "./schema.ts";
import { slots, successes } from "./slots/schema.ts";
import type { AnyTable } from "./table.ts";

/** Every table of the current format. */
export const tables: AnyTable[] = [
  ...coreTables,
  // A feature's tables are declared beside its rules.
  ...flowTables,
  slots,
  successes,
];
