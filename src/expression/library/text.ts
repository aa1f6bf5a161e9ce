import type { Value } from "../../model/value.ts";
import type { Run } from "../run.ts";
import { asCount, type Given, mismatch } from "../values/expect.ts";
import { printValue } from "../values/print.ts";
import { type Filter, filter, optionalText, textFilter } from "./builtin.ts";

const ELLIPSIS = "...";

function textTest(holds: (text: string, part: string) => boolean): Filter {
  const apply = (input: Value, [part]: Given[]): boolean => {
    if (input === null) throw mismatch("text", input, "Give a fallback with ?? ''.");
    return holds(printValue(input), printValue(part));
  };
  return filter(["value"], apply, { takesNull: true });
}

function before(text: string, position: number): string {
  return position < 0 ? text : text.slice(0, position);
}

function beyond(text: string, position: number, separator: string): string {
  return position < 0 ? "" : text.slice(position + separator.length);
}

function abbreviate(input: Value, [length]: Given[]): string {
  const text = printValue(input);
  const most = asCount(length);
  if (text.length <= most) return text;
  const ending = most > ELLIPSIS.length ? ELLIPSIS : "";
  return text.slice(0, most - ending.length).replace(/[\ud800-\udbff]$/, "") + ending;
}

function slugify(text: string): string {
  const plain = text
    .normalize("NFD")
    .replace(/[\s_]/g, "-")
    .replace(/[^\w-]/g, "");
  return plain.toLowerCase().split("-").filter(Boolean).join("-");
}

function indent(text: string, [amount, prefix]: Given[], run: Run): string {
  const unit = optionalText(prefix) ?? " ";
  const lines = text.split("\n");
  run.allowSize(text.length + lines.length * unit.length * asCount(amount));
  return lines.join(`\n${unit.repeat(asCount(amount))}`);
}

export const textFilters = {
  string: textFilter([], (text) => text),
  lower: textFilter([], (text) => text.toLowerCase()),
  upper: textFilter([], (text) => text.toUpperCase()),
  trim: textFilter([], (text) => text.trim()),
  capitalize: textFilter([], (text) => text.replace(/\S/u, (letter) => letter.toUpperCase())),
  title: textFilter([], (text) => text.replace(/(?<!\S)\S/gu, (letter) => letter.toUpperCase())),
  slugify: textFilter([], slugify),
  abbreviate: filter(["length"], abbreviate),
  startsWith: textTest((text, part) => text.startsWith(part)),
  endsWith: textTest((text, part) => text.endsWith(part)),
  substringBefore: textFilter(["separator"], (text, separator) => before(text, text.indexOf(separator))),
  substringBeforeLast: textFilter(["separator"], (text, separator) => before(text, text.lastIndexOf(separator))),
  substringAfter: textFilter(["separator"], (text, separator) => beyond(text, text.indexOf(separator), separator)),
  substringAfterLast: textFilter(["separator"], (text, separator) =>
    beyond(text, text.lastIndexOf(separator), separator),
  ),
  indent: filter(["amount", "prefix?"], (input, args, run) => indent(printValue(input), args, run)),
  nindent: filter(["amount", "prefix?"], (input, args, run) => indent(`\n${printValue(input)}`, args, run)),
} satisfies Record<string, Filter>;
