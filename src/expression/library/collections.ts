import { toJson } from "../../model/json.ts";
import { isData, type Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import type { Run } from "../run.ts";
import { asCount, asInteger, asList, asMap, type Given, isText, mismatch } from "../values/expect.ts";
import { compare, range } from "../values/operators.ts";
import { entriesOf, printValue } from "../values/print.ts";
import { type Filter, filter, type TemplateFunction, templateFunction } from "./builtin.ts";

function asSequence(value: Value): string | Value[] {
  if (Array.isArray(value)) return value;
  if (isText(value)) return printValue(value);
  throw mismatch("a list or text", value);
}

function lengthOf(value: Value, _args: Given[], run: Run): number {
  if (value === null) return 0;
  if (Array.isArray(value)) return value.length;
  return isData(value) ? entriesOf(run.read(value)).length : asSequence(value).length;
}

function first(input: Value): Value {
  const [item = null] = asSequence(input);
  return item;
}

function last(input: Value): Value {
  // Two units of text, in case the last character takes both.
  return Array.from<Value>(asSequence(input).slice(-2)).at(-1) ?? null;
}

function slice(input: Value, [fromIndex = 0, toIndex]: Given[], run: Run): Value {
  const whole = asSequence(input);
  const from = asCount(fromIndex);
  const to = asCount(toIndex ?? whole.length);
  if (from <= to && to <= whole.length) return run.read(whole.slice(from, to));
  throw new Fault(`There is no part from ${from} to ${to} in something of length ${whole.length}.`);
}

function join(input: Value, [separator]: Given[], run: Run): string {
  const items = asList(input);
  const between = printValue(separator);
  run.allowSize(items.length * between.length);
  let text = printValue(items[0]);
  for (let index = 1; index < items.length; index++) text += between + printValue(items[index]);
  return text;
}

function merge(input: Value, [items]: Given[]): Value {
  if (input === null || items === null) return input ?? items ?? null;
  return Array.isArray(input) ? input.concat(asList(items)) : { ...asMap(input), ...asMap(items) };
}

function chunk(input: Value, [size]: Given[]): Value[] {
  const items = asList(input);
  const each = asCount(size, 1);
  return Array.from({ length: Math.ceil(items.length / each) }, (_, index) =>
    items.slice(index * each, (index + 1) * each),
  );
}

function sorted(input: Value, run: Run): Value[] {
  const items = asList(input);
  run.spend(items.length * Math.log2(items.length + 1));
  return items.toSorted(compare);
}

function extreme(sign: 1 | -1): TemplateFunction {
  return templateFunction(["...values"], (args, run) => {
    const values = run.read((args as unknown[]).flat() as Value[]);
    return values.reduce((best, value) => (compare(value, best) * sign > 0 ? value : best), values[0] ?? null);
  });
}

export const collectionFilters = {
  length: filter([], lengthOf, { takesNull: true, glances: true }),
  first: filter([], first, { glances: true }),
  last: filter([], last, { glances: true }),
  slice: filter(["fromIndex?", "toIndex?"], slice, { glances: true }),
  join: filter(["separator?"], join),
  keys: filter([], (input) => (Array.isArray(input) ? [...input.keys()] : entriesOf(asMap(input)).map(([key]) => key))),
  values: filter([], (input) => entriesOf(asMap(input)).map(([, value]) => value)),
  merge: filter(["items"], merge, { takesNull: true }),
  sort: filter([], (input, _args, run) => sorted(input, run)),
  rsort: filter([], (input, _args, run) => sorted(input, run).reverse()),
  reverse: filter([], (input) => asList(input).toReversed()),
  chunk: filter(["size"], chunk),
  flatten: filter([], (input) => (asList(input) as unknown[]).flat() as Value[]),
  distinct: filter([], (input) => [...new Map(asList(input).map((item) => [toJson(item), item])).values()]),
} satisfies Record<string, Filter>;

export const collectionFunctions: Record<string, TemplateFunction> = {
  range: templateFunction(["start", "end", "increment?"], ([start, end, step = 1], run) =>
    range(start, end, asInteger(step), run),
  ),
  min: extreme(-1),
  max: extreme(1),
};
