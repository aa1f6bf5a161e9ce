import type { Filter, TemplateFunction } from "./builtin.ts";
import { collectionFilters, collectionFunctions } from "./collections.ts";
import { dateFilters, dateFunctions } from "./dates.ts";
import { encodingFilters, encodingFunctions } from "./encodings.ts";
import { executionFunctions } from "./execution.ts";
import { fromIon, toIon } from "./ion.ts";
import { jqFilter } from "./jq.ts";
import { methods } from "./methods.ts";
import { numberFilters } from "./numbers.ts";
import { outsideFunctions } from "./outside.ts";
import { randomFunctions } from "./random.ts";
import { regexFilters } from "./regex.ts";
import { textFilters } from "./text.ts";

function byName<Builtin>(...groups: Record<string, Builtin>[]): ReadonlyMap<string, Builtin> {
  return new Map(groups.flatMap((group) => Object.entries(group)));
}

export const FILTERS = byName<Filter>(
  textFilters,
  regexFilters,
  numberFilters,
  collectionFilters,
  encodingFilters,
  dateFilters,
  { jq: jqFilter, toIon },
);

export const FUNCTIONS = byName<TemplateFunction>(
  collectionFunctions,
  encodingFunctions,
  dateFunctions,
  randomFunctions,
  executionFunctions,
  outsideFunctions,
  { fromIon },
);

export const METHODS = byName<Filter>(methods);

/** Kestra's names that we do not offer, each with what to do instead. */
export const WITHHELD = byName({
  className: 'Values have no Java class here. Test with "is map" or "is iterable".',
  printContext: "Print the part that you need, such as {{ trigger }} or {{ outputs }}.",
  encrypt: "Keep the value as a secret, or encrypt it in a script task.",
  decrypt: "Keep the value as a secret, or decrypt it in a script task.",
});
