import type { z } from "zod";
import { toJson } from "../../model/json.ts";
import { suggestFrom } from "../../model/suggest.ts";
import { isData } from "../../model/value.ts";
import type { Path } from "../yaml/nodes.ts";

type Issue = z.core.$ZodIssue;

/** A zod issue in a flow author's words. `problem` follows the name of the key. */
export interface Explanation {
  path: Path;
  problem: string;
  fix: string;
}

const EXPECTED: Record<string, [name: string, fix: string]> = {
  string: ["text", "Write text, in quotes if it holds a colon or starts with a bracket."],
  number: ["a number", "Write a number such as 5."],
  int: ["a whole number", "Write it without a fraction."],
  boolean: ["true or false", "Write true or false."],
  array: ["a list", 'Write each item on a line that starts with "- ". A template must give a JSON array.'],
  object: ["a map", 'Write each entry on an indented line as "key: value". A template must give a JSON object.'],
};

export function explainFailure(schema: z.ZodType, input: unknown): Explanation[] {
  // Parsed again only now, since keeping the input on issues slows every parse.
  return schema.safeParse(input, { reportInput: true }).error?.issues.flatMap(explain) ?? [];
}

export function mismatch(expected: string, found: unknown): Omit<Explanation, "path"> {
  const [name, fix] = EXPECTED[expected === "record" ? "object" : expected] ?? [expected, `Write ${expected}.`];
  return { problem: `must be ${name}, but is ${quote(found)}.`, fix };
}

/** A long value is not cut short, because part of a secret would escape masking. */
export function quote(value: unknown): string {
  if (value === undefined || value === null || value === "") return "empty";
  if (Array.isArray(value)) return "a list";
  if (isData(value)) return "a map";
  const text = typeof value === "string" ? `"${value}"` : toJson(value);
  return text.length > 120 ? `text of ${text.length - 2} characters` : text;
}

function explain(issue: Issue): Explanation[] {
  const inner = innerIssues(issue);
  if (!inner) return [{ path: issue.path, ...describe(issue) }];
  return inner.flatMap(explain).map((found) => ({ ...found, path: [...issue.path, ...found.path] }));
}

/** Of a union's options, the one that the value came nearest to. */
function innerIssues(issue: Issue): Issue[] | undefined {
  if (issue.code === "invalid_key") return issue.issues;
  if (issue.code !== "invalid_union") return undefined;
  const wrongKind = ({ code, path, input }: Issue): boolean =>
    path.length === 0 && (code === "invalid_type" || (code === "invalid_value" && Array.isArray(input)));
  const nearest = issue.errors.filter((issues) => !issues.some(wrongKind)).sort((a, b) => a.length - b.length);
  return nearest.find((issues) => issues[0]?.code !== "invalid_value") ?? nearest[0] ?? issue.errors[0];
}

function describe(issue: Issue): Omit<Explanation, "path"> {
  // zod's own messages start like this. Any other was written for this key.
  if (!/^(Invalid|Too (small|big)|Unrecognized)\b/.test(issue.message)) return fromMessage(issue.message);
  const found = quote(issue.input);
  switch (issue.code) {
    case "invalid_type":
      return mismatch(issue.expected, issue.input);
    case "invalid_value":
      return { problem: `cannot be ${found}.`, fix: suggestFrom(String(issue.input), issue.values.map(String)) };
    case "too_small":
      return outOfRange(issue, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return outOfRange(issue, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "unrecognized_keys":
      return { problem: `has no key "${issue.keys.join('" or "')}".`, fix: "Remove it, or correct its spelling." };
    case "invalid_format":
      return issue.format === "regex"
        ? { problem: `cannot be ${found}.`, fix: `Make it match ${issue.pattern}.` }
        : { problem: `must be a valid ${issue.format}, but is ${found}.`, fix: "Correct the value." };
    default:
      return fromMessage(issue.message);
  }
}

function outOfRange(
  issue: Issue & { origin: string },
  relation: string,
  bound: number | bigint,
): Omit<Explanation, "path"> {
  const unit = { string: "character", array: "item" }[issue.origin];
  if (!unit)
    return { problem: `is ${quote(issue.input)}, which is out of range.`, fix: `Make it ${relation} ${bound}.` };
  const { length } = issue.input as string | unknown[];
  const count = (number: number | bigint): string => `${number} ${unit}${Number(number) === 1 ? "" : "s"}`;
  return { problem: length === 0 ? "is empty." : `has ${count(length)}.`, fix: `Give it ${relation} ${count(bound)}.` };
}

/** A message of several sentences ends in its fix. */
export function fromMessage(message: string): Omit<Explanation, "path"> {
  const [, cause = message, fix = "Correct the value."] = /^(.*[.?])\s+([A-Z].*)$/s.exec(message) ?? [];
  return { problem: `is not valid: ${cause}`, fix };
}
