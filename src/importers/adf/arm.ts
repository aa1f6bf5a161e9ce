import { textOf, toJson } from "../../model/json.ts";
import { isData, type Value } from "../../model/value.ts";
import { Fields } from "./fields.ts";
import { type Expression, parseExpression, Untranslatable } from "./syntax.ts";

/** Stands for a factory whose name the template leaves open. Only the part of a name after it is used. */
const UNKNOWN = "\0";
const DEEPEST_REFERENCE = 50;
const MOST_STEPS = 100_000;
const LONGEST_TEXT = 1024 * 1024;

function text(value: Value | undefined): string {
  if (typeof value === "object" && value !== null)
    throw new Untranslatable("A secure or compound value is used as text.");
  return textOf(value ?? "");
}

const FUNCTIONS = new Map<string, (args: Value[]) => Value>(
  Object.entries({
    concat: (args) => (args.every(Array.isArray) ? args.flat() : args.map(text).join("")),
    format: ([pattern, ...args]) =>
      text(pattern).replace(/\{\{|\}\}|\{([^}]*)\}/g, (match, index?: string) => {
        if (index === undefined) return match.charAt(0);
        if (!Object.hasOwn(args, index)) throw new Untranslatable(`format() cannot fill in ${match}.`);
        return text(args[Number(index)]);
      }),
    tolower: ([value]) => text(value).toLowerCase(),
    toupper: ([value]) => text(value).toUpperCase(),
    replace: ([value, old, replacement]) => text(value).split(text(old)).join(text(replacement)),
    string: ([value = ""]) => textOf(value),
    int: ([value]) => Number(text(value)),
    equals: ([first, second]) => toJson(first) === toJson(second),
    not: ([value]) => value !== true,
    and: (args) => args.every((value) => value === true),
    or: (args) => args.includes(true),
    // The subscription and the group that precede these are of no use to a flow.
    resourceid: (args) => `/providers/${args.slice(-2).map(text).join("/")}`,
  } satisfies Record<string, (args: Value[]) => Value>),
);

/** Works out the `[...]` expressions of one resource, as far as can be done without deploying it. */
export class ArmScope {
  /** The parameters that were not given, and took their default. */
  readonly defaulted = new Set<string>();
  private depth = 0;
  private steps = 0;

  constructor(
    private readonly template: Fields,
    private readonly given: Fields,
    private readonly isLenient = false,
  ) {}

  resolve(value: Value): Value {
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    if (isData(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.resolve(item ?? null)]));
    }
    if (typeof value !== "string" || !/^\[.*\]$/s.test(value)) return value;
    return value.startsWith("[[") ? value.slice(1) : this.evaluate(parseExpression(value.slice(1, -1)));
  }

  /** The last part of `factory/trigger`. */
  resolveName(written: string): string {
    const lenient = new ArmScope(this.template, this.given, true);
    const name = text(lenient.resolve(written)).split("/").at(-1) ?? "";
    // The second try throws, naming what is missing.
    return name.includes(UNKNOWN) ? text(this.resolve(written)) : name;
  }

  private evaluate(expression: Expression): Value {
    if (++this.steps > MOST_STEPS) throw new Untranslatable("The template's expressions take too many steps.");
    if (expression.kind === "literal") return expression.value;
    if (expression.kind === "member") return memberOf(this.evaluate(expression.of), this.evaluate(expression.key));

    const { name, written, args } = expression;
    const [condition, whenTrue, whenFalse] = args;
    if (name === "if" && condition && whenTrue && whenFalse) {
      return this.evaluate(this.evaluate(condition) === true ? whenTrue : whenFalse);
    }
    const values = args.map((arg) => this.evaluate(arg));
    if (name === "parameters") return this.parameter(text(values[0]));
    if (name === "variables") return this.variable(text(values[0]));
    const apply = FUNCTIONS.get(name);
    if (!apply) return this.unknown(new Untranslatable(`The ARM function ${written}() is not worked out here.`));
    const result = apply(values);
    if (toJson(result).length > LONGEST_TEXT) throw new Untranslatable(`${written}() gives over 1 MiB.`);
    return result;
  }

  private parameter(name: string): Value {
    const declared = this.template.child("parameters").child(name);
    if (/^secure/i.test(declared.text("type") ?? "")) return { type: "SecureString" };
    const given = this.given.child(name).written("value");
    if (given !== undefined) return given;

    const fallback = declared.written("defaultValue");
    if (fallback === undefined) {
      const fix = "Import the whole template, and name its parameters file with --parameters.";
      return this.unknown(new Untranslatable(`The ARM parameter "${name}" has no value.`, fix));
    }
    this.defaulted.add(name);
    return this.follow(name, fallback);
  }

  private variable(name: string): Value {
    const value = this.template.child("variables").written(name);
    if (value !== undefined) return this.follow(name, value);
    return this.unknown(
      new Untranslatable(`The ARM variable "${name}" is not in the file.`, "Import the whole template."),
    );
  }

  private follow(name: string, value: Value): Value {
    if (++this.depth > DEEPEST_REFERENCE) throw new Untranslatable(`"${name}" is defined by itself.`);
    const resolved = this.resolve(value);
    this.depth--;
    return resolved;
  }

  private unknown(error: Untranslatable): string {
    if (this.isLenient) return UNKNOWN;
    throw error;
  }
}

function memberOf(value: Value, key: Value): Value {
  if (value === UNKNOWN) return value;
  const member = Array.isArray(value) ? value[Number(key)] : new Fields(value).written(text(key));
  if (member === undefined) throw new Untranslatable(`An ARM expression reads "${text(key)}", which is not there.`);
  return member;
}
