import { andThen } from "../../model/maybe.ts";
import { anchored } from "../../model/patterns.ts";
import type { Value } from "../../model/value.ts";
import { memberOf } from "../values/access.ts";
import { asMap } from "../values/expect.ts";
import { areEqual, contains } from "../values/operators.ts";
import { entriesOf, printValue } from "../values/print.ts";
import { type Filter, filter, textFilter } from "./builtin.ts";
import { collectionFilters } from "./collections.ts";
import { firstMatch, regexFilters, replaceMatches, replaceText } from "./regex.ts";
import { isEmpty } from "./tests.ts";
import { textFilters } from "./text.ts";

const has = filter(["value"], (input, [part = null], run) => contains(input, part, run));

function indexOf(input: Value, [wanted]: (Value | undefined)[]): number {
  if (Array.isArray(input)) return input.findIndex((item) => areEqual(item, wanted));
  return printValue(input).indexOf(printValue(wanted));
}

/** The methods of Java's String, List and Map that flows call. */
export const methods: Record<string, Filter> = {
  length: collectionFilters.length,
  size: collectionFilters.length,
  isEmpty: filter([], (input) => (typeof input === "string" ? input === "" : isEmpty(input))),
  isBlank: filter([], isEmpty),
  toString: textFilters.string,
  toUpperCase: textFilters.upper,
  toLowerCase: textFilters.lower,
  trim: textFilters.trim,
  strip: textFilters.trim,
  startsWith: textFilters.startsWith,
  endsWith: textFilters.endsWith,
  substring: collectionFilters.slice,
  subList: collectionFilters.slice,
  getFirst: collectionFilters.first,
  getLast: collectionFilters.last,
  contains: has,
  containsKey: has,
  equals: filter(["other"], (input, [other]) => areEqual(input, other)),
  equalsIgnoreCase: textFilter(["other"], (text, other) => text.toLowerCase() === other.toLowerCase()),
  concat: textFilter(["other"], (text, other) => text + other),
  indexOf: filter(["value"], indexOf),
  lastIndexOf: textFilter(["text"], (text, part) => text.lastIndexOf(part)),
  split: regexFilters.split,
  replace: filter(["old", "new"], (input, [old, replacement], run) =>
    replaceText(printValue(input), printValue(old), printValue(replacement), run),
  ),
  replaceAll: regexFilters.regexReplace,
  replaceFirst: filter(["regex", "replacement"], (input, [pattern, replacement], run) =>
    replaceMatches(printValue(input), printValue(pattern), printValue(replacement), 1, run),
  ),
  matches: filter(["regex"], (input, [pattern], run) =>
    andThen(firstMatch(input, anchored(printValue(pattern)), run), (match) => match?.[0] === printValue(input)),
  ),
  get: filter(["key"], (input, [key]) => memberOf(input, printValue(key)) ?? null, { glances: true }),
  getOrDefault: filter(
    ["key", "default"],
    (input, [key, fallback = null]) => memberOf(input, printValue(key)) ?? fallback,
    {
      glances: true,
    },
  ),
  keySet: collectionFilters.keys,
  values: collectionFilters.values,
  entrySet: filter([], (input) => entriesOf(asMap(input)).map(([key, value]) => ({ key, value }))),
};
