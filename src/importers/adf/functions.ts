import { zoneNamed } from "../../calendar/zone.ts";
import { literalPattern } from "../literal.ts";
import { javaPattern, ROUND_TRIP } from "./date-format.ts";
import { Untranslatable } from "./syntax.ts";
import { filtered, joined, method, operand, single, type Term, textTerm } from "./terms.ts";

export interface Translation {
  fewest: number;
  most: number;
  translate(...args: Term[]): Term;
}

function takes(fewest: number, most: number, translate: (...args: Term[]) => Term): Translation {
  return { fewest, most, translate };
}

function known(term: Term, what: string): string {
  if (term.text === undefined) throw new Untranslatable(`${what} must be written out as text.`);
  return term.text;
}

function pattern(format: Term | undefined, fallback = ROUND_TRIP): Term {
  return textTerm(javaPattern(format ? known(format, "A date's format") : fallback));
}

const lowered = (term: Term): Term => filtered(term, "lower");
const asFilter = (name: string): Translation => takes(1, 1, (input) => filtered(input, name));
const asOperator = (operator: string, most = 2): Translation => takes(2, most, (...args) => joined(operator, args));

function adding(unit: string): Translation {
  return takes(2, 3, (time, amount, format?: Term) =>
    filtered(time, "dateAdd", amount, textTerm(unit), pattern(format)),
  );
}

function ignoringCase(name: string): Translation {
  return takes(2, 2, (text, part) => method(lowered(text), name, lowered(part)));
}

/** Data Factory's functions, by their names in lower case. */
export const FUNCTIONS: ReadonlyMap<string, Translation> = new Map(
  Object.entries({
    concat: takes(1, Infinity, (...args) => joined("~", args.length > 1 ? args : [textTerm(""), ...args])),
    substring: takes(2, 3, (text, start, length?: Term) =>
      method(filtered(text, "string"), "substring", start, ...(length ? [joined("+", [start, length])] : [])),
    ),
    replace: takes(3, 3, (text, old, replacement) => method(text, "replace", old, replacement)),
    split: takes(2, 2, (text, delimiter) => {
      const asPattern = literalPattern(known(delimiter, "The delimiter of split()"));
      // Without the limit, empty parts at the end would be dropped.
      return filtered(text, "split", textTerm(asPattern), single("-1"));
    }),
    join: takes(2, 2, (items, separator) => filtered(items, "join", separator)),
    startswith: ignoringCase("startsWith"),
    endswith: ignoringCase("endsWith"),
    indexof: ignoringCase("indexOf"),
    lastindexof: ignoringCase("lastIndexOf"),
    tolower: asFilter("lower"),
    toupper: asFilter("upper"),
    trim: asFilter("trim"),
    string: asFilter("string"),
    int: takes(1, 1, (value) => filtered(value, "number", textTerm("LONG"))),
    first: asFilter("first"),
    last: asFilter("last"),
    length: asFilter("length"),
    guid: takes(0, 0, () => single("uuid()")),

    add: asOperator("+"),
    sub: asOperator("-"),
    mul: asOperator("*"),
    equals: asOperator("=="),
    and: asOperator("and"),
    or: asOperator("or"),
    coalesce: asOperator("??", Infinity),
    not: takes(1, 1, (value) => ({ code: `not ${operand(value)}`, form: "operation" })),
    if: takes(3, 3, (condition, yes, no) => ({
      code: `${operand(condition)} ? ${operand(yes)} : ${operand(no)}`,
      form: "operation",
    })),

    utcnow: takes(0, 1, (format?: Term) => single(`now(${pattern(format).code})`)),
    formatdatetime: takes(1, 2, (time, format?: Term) => filtered(time, "date", pattern(format))),
    adddays: adding("DAYS"),
    addhours: adding("HOURS"),
    addminutes: adding("MINUTES"),
    addseconds: adding("SECONDS"),
    // The result has no offset, so a function around it reads the same time on the clock.
    convertfromutc: takes(2, 3, (time, zone, format?: Term) => {
      const { name } = zoneNamed(known(zone, "A time zone"));
      return filtered(time, "date", pattern(format, ROUND_TRIP.replace("K", "")), textTerm(name));
    }),
  }),
);
