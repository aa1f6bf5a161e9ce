import { loadIon } from "../../model/ion.ts";
import { andThen } from "../../model/maybe.ts";
import type { MaybePromise, Value } from "../../model/value.ts";
import type { Run } from "../run.ts";
import { asCondition, type Given, mismatch } from "../values/expect.ts";
import { type Filter, filter, onFirstUse, type TemplateFunction, templateFunction } from "./builtin.ts";

const STEPS_PER_CHARACTER = 10;

const ion = onFirstUse(loadIon);

function read([text, allRows = false]: Given[], run: Run): MaybePromise<Value> {
  if (text === null) return null;
  if (typeof text !== "string") throw mismatch("Ion text", text);
  run.spend(text.length * STEPS_PER_CHARACTER);
  return andThen(ion(), ({ parse }) => {
    let rows: Value[];
    try {
      rows = parse(text.trimStart());
    } catch {
      throw mismatch("Ion", text);
    }
    return asCondition(allRows) ? rows : (rows[0] ?? null);
  });
}

function write(input: Value, _args: Given[], run: Run): MaybePromise<string> {
  return andThen(ion(), ({ print }) => {
    const text = print([input]);
    run.spend(text.length * STEPS_PER_CHARACTER);
    return text;
  });
}

export const toIon: Filter = filter([], write);
export const fromIon: TemplateFunction = templateFunction(["ion", "allRows?"], read);
