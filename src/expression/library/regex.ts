import { andThen, mapInOrder } from "../../model/maybe.ts";
import { isData, type MaybePromise, type Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import type { Run } from "../run.ts";
import { asCondition, asInteger, asMap, type Given } from "../values/expect.ts";
import { entriesOf, printValue } from "../values/print.ts";
import { type Filter, filter } from "./builtin.ts";
import { findMatches, type Match } from "./regex-engine.ts";

const GROUP_REFERENCE = /\\([\s\S])|\$(\d\d?)|\$\{(\w+)\}/g;

/** As Java's `String.split`. */
function split(input: Value, [delimiter, givenLimit = 0]: Given[], run: Run): MaybePromise<string[]> {
  const text = printValue(input);
  const limit = asInteger(givenLimit);
  return andThen(findMatches(printValue(delimiter), text, limit > 0 ? limit : Infinity, run), (matches) => {
    const parts: string[] = [];
    let start = 0;
    for (const { 0: found, index = 0 } of matches) {
      if (parts.length === limit - 1) break;
      if (index === 0 && found === "") continue;
      parts.push(text.slice(start, index));
      start = index + found.length;
    }
    parts.push(text.slice(start));
    while (limit === 0 && text !== "" && parts.at(-1) === "") parts.pop();
    return parts;
  });
}

function groupOf(match: Match, group: string): string | undefined {
  const isNumber = /^\d+$/.test(group);
  const exists = isNumber ? Number(group) < match.length : Object.hasOwn(match.groups ?? {}, group);
  if (!exists)
    throw new Fault(`The regular expression has no group ${group}.`, "For a dollar sign in a replacement, write \\$.");
  return isNumber ? match[Number(group)] : match.groups?.[group];
}

/** Java's replacement text: `$1` and `${name}` are groups, and a backslash escapes. */
function filledIn(replacement: string, match: Match): string {
  return replacement.replace(GROUP_REFERENCE, (_, escaped?: string, digits = "", name = "") => {
    if (escaped !== undefined) return escaped;
    // A second digit is text, unless there really are that many groups.
    const width = Number(digits) < match.length ? 2 : 1;
    return (groupOf(match, name || digits.slice(0, width)) ?? "") + digits.slice(width);
  });
}

export function replaceMatches(
  text: string,
  pattern: string,
  replacement: string,
  most: number,
  run: Run,
): MaybePromise<string> {
  return andThen(findMatches(pattern, text, most, run), (matches) => {
    let result = "";
    let start = 0;
    for (const match of matches) {
      const { index = 0 } = match;
      result += text.slice(start, index) + filledIn(run.read(replacement), match);
      run.allowSize(result.length);
      start = index + match[0].length;
    }
    return result + text.slice(start);
  });
}

export function replaceText(text: string, old: string, replacement: string, run: Run): string {
  const parts = run.read(text).split(old);
  run.spend(parts.length);
  run.allowSize(parts.length * (replacement.length - old.length));
  return parts.join(replacement);
}

function replace(input: Value, [pairs, regexp = false]: Given[], run: Run): MaybePromise<Value> {
  const replaceOne = (text: string, old: string, replacement: string): MaybePromise<string> =>
    asCondition(regexp)
      ? replaceMatches(text, old, replacement, Infinity, run)
      : replaceText(text, old, replacement, run);

  const replaceIn = (value: Value): MaybePromise<Value> => {
    if (Array.isArray(value)) return mapInOrder(value, replaceInside);
    if (isData(value)) {
      const entries = mapInOrder(entriesOf(value), ([key, item]) =>
        andThen(replaceInside(item), (replaced) => [key, replaced]),
      );
      return andThen(entries, Object.fromEntries);
    }
    let result: MaybePromise<string> = printValue(value);
    for (const [old, replacement] of entriesOf(asMap(pairs))) {
      result = andThen<string, string>(result, (text) => replaceOne(text, old, printValue(replacement)));
    }
    return andThen<string, string>(result, (text) => run.read(text));
  };
  const replaceInside = (item: Value): MaybePromise<Value> =>
    typeof item === "string" || Array.isArray(item) || isData(item) ? replaceIn(item) : item;

  return replaceIn(input);
}

export function firstMatch(input: Value, pattern: Given, run: Run): MaybePromise<Match | undefined> {
  return andThen(findMatches(printValue(pattern), printValue(input), 1, run), ([match]) => match);
}

export const regexFilters = {
  split: filter(["delimiter", "limit?"], split),
  replace: filter(["replace_pairs", "regexp?"], replace),
  regexMatch: filter(
    ["regex"],
    (input, [pattern], run) => input !== null && andThen(firstMatch(input, pattern, run), Boolean),
    {
      takesNull: true,
    },
  ),
  regexReplace: filter(["regex", "replacement"], (input, [pattern, replacement], run) =>
    replaceMatches(printValue(input), printValue(pattern), printValue(replacement), Infinity, run),
  ),
  regexExtract: filter(["regex", "group?"], (input, [pattern, group = 0], run) =>
    andThen(firstMatch(input, pattern, run), (match) => (match && groupOf(match, printValue(group))) ?? null),
  ),
} satisfies Record<string, Filter>;
