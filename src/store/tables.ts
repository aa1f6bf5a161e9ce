import { batchTables } from "./batches/tables.ts";
import { facts } from "./facts.ts";
import { gateLimits } from "./gate-limits.ts";
import { executionLabels } from "./labels.ts";
import { flowTables } from "./rules/flows.ts";
import { keyValueTable } from "./rules/key-values.ts";
import { notices } from "./rules/notices.ts";
import { peopleTables } from "./rules/people.ts";
import { coreTables } from "./schema.ts";
import { serialSpans } from "./serials.ts";
import { slots, successes } from "./slots/schema.ts";
import type { AnyTable } from "./table.ts";
import { tallies } from "./tallies.ts";

/** Every table of the current format. */
export const tables: AnyTable[] = [
  ...coreTables,
  // A feature's tables are declared beside its rules.
  ...flowTables,
  ...batchTables,
  serialSpans,
  facts,
  gateLimits,
  notices,
  ...peopleTables,
  tallies,
  executionLabels,
  keyValueTable,
  slots,
  successes,
];
