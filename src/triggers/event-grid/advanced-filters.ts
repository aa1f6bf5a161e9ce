import { z } from "zod";
import { type Data, isData, type Value, WholeDecimal } from "../../model/value.ts";
import { typedValue } from "../../plugin/fields.ts";

type Scalar = number | bigint | string | boolean;

/** The values that one family of operators compares. Each reader gives undefined for a value of another type. */
interface Kind<Field, Operand> {
  field(value: Value): Field | undefined;
  operand(value: Value): Operand | undefined;
  expects: string;
}

interface Operator {
  expects?: string;
  accepts(operand: Value): boolean;
  holds(fields: Value[], operands: Value[]): boolean;
}

function numberIn(value: Value | undefined): number | bigint | undefined {
  if (value instanceof WholeDecimal) return value.value;
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}

// An operand that came from a template is text.
function numberOperand(value: Value | undefined): number | bigint | undefined {
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : numberIn(value);
}

const numbers: Kind<number | bigint, number | bigint> = { field: numberIn, operand: numberOperand, expects: "numbers" };

const ranges: Kind<number | bigint, [number | bigint, number | bigint]> = {
  field: numberIn,
  operand(value) {
    const [low, high] = Array.isArray(value) && value.length === 2 ? value.map(numberOperand) : [];
    return low === undefined || high === undefined ? undefined : [low, high];
  },
  expects: "pairs such as [[1, 5]]",
};

const texts: Kind<string, string> = {
  field: (value) => (typeof value === "string" ? value.toLowerCase() : undefined),
  operand: (value) => (typeof value === "object" ? undefined : String(value).toLowerCase()),
  expects: "text",
};

const booleans: Kind<boolean, boolean> = {
  field: (value) => (typeof value === "boolean" ? value : undefined),
  operand: (value) => (/^(true|false)$/i.test(String(value)) ? /^true$/i.test(String(value)) : undefined),
  expects: "true or false",
};

/** `negated` holds when nothing matches. A field that is missing, or of another type, gives `whenMissing`. */
function operator<Field extends Scalar, Operand>(
  kind: Kind<Field, Operand>,
  matches: (field: Field, operand: Operand) => boolean,
  { negated = false, whenMissing = false } = {},
): Operator {
  return {
    expects: kind.expects,
    accepts: (operand) => kind.operand(operand) !== undefined,
    holds(values, written) {
      const fields = values.map(kind.field).filter((field) => field !== undefined);
      const operands = written.map(kind.operand).filter((operand) => operand !== undefined);
      if (fields.length === 0) return whenMissing;
      return negated !== fields.some((field) => operands.some((operand) => matches(field, operand)));
    },
  };
}

// Two comparisons rather than ===, which would tell a long integer from the same number.
const equals = <T extends Scalar>(field: T, operand: T): boolean => field >= operand && field <= operand;
const inRange = (field: number | bigint, [low, high]: [number | bigint, number | bigint]): boolean =>
  field >= low && field <= high;
const contains = (field: string, operand: string): boolean => field.includes(operand);
const beginsWith = (field: string, operand: string): boolean => field.startsWith(operand);
const endsWith = (field: string, operand: string): boolean => field.endsWith(operand);
const NOT = { negated: true };
const NOT_OR_MISSING = { negated: true, whenMissing: true };

const OPERATORS = {
  NumberIn: operator(numbers, equals),
  NumberNotIn: operator(numbers, equals, NOT_OR_MISSING),
  NumberLessThan: operator(numbers, (field, operand) => field < operand),
  NumberLessThanOrEquals: operator(numbers, (field, operand) => field <= operand),
  NumberGreaterThan: operator(numbers, (field, operand) => field > operand),
  NumberGreaterThanOrEquals: operator(numbers, (field, operand) => field >= operand),
  NumberInRange: operator(ranges, inRange),
  NumberNotInRange: operator(ranges, inRange, NOT_OR_MISSING),
  BoolEquals: operator(booleans, equals),
  StringIn: operator(texts, equals),
  StringNotIn: operator(texts, equals, NOT_OR_MISSING),
  StringContains: operator(texts, contains),
  StringNotContains: operator(texts, contains, NOT),
  StringBeginsWith: operator(texts, beginsWith),
  StringNotBeginsWith: operator(texts, beginsWith, NOT),
  StringEndsWith: operator(texts, endsWith),
  StringNotEndsWith: operator(texts, endsWith, NOT),
  IsNullOrUndefined: { accepts: () => false, holds: (fields) => fields.length === 0 },
  IsNotNull: { accepts: () => false, holds: (fields) => fields.length > 0 },
} satisfies Record<string, Operator>;

type OperatorName = keyof typeof OPERATORS;

function operandsOf({ value, values = [] }: { value?: Value; values?: Value[] }): Value[] {
  return value === undefined ? values : [value, ...values];
}

export const advancedFilter = z
  .strictObject({
    operatorType: z
      .enum(Object.keys(OPERATORS) as OperatorName[])
      .describe("How to compare. Text ignores letter case."),
    key: z.string().min(1).describe("An attribute such as `subject`, or a path such as `data.order.total`."),
    value: typedValue().optional().describe("What to compare with."),
    values: z.array(typedValue()).optional().describe("Several alternatives."),
  })
  .superRefine((filter, context) => {
    const { expects, accepts }: Operator = OPERATORS[filter.operatorType];
    const operands = operandsOf(filter);
    if (expects && (operands.length === 0 || !operands.every(accepts))) {
      context.addIssue(`${filter.operatorType} needs ${expects} in "value" or "values".`);
    }
  });

/** Event Grid's names for a CloudEvent's attributes, and each schema's for the other's. */
const OTHER_NAMES = new Map(
  Object.entries({
    eventid: "id",
    eventtype: "type",
    type: "eventtype",
    topic: "source",
    source: "topic",
    eventtypeversion: "dataversion",
  }),
);

function child(parent: Value | undefined, name: string): Value | undefined {
  if (!isData(parent)) return undefined;
  if (Object.hasOwn(parent, name)) return parent[name];
  return Object.entries(parent).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

export function passes(event: Data, filter: z.output<typeof advancedFilter>, intoArrays: boolean): boolean {
  const [attribute = "", ...path] = filter.key.split(".");
  const start = child(event, attribute) ?? child(event, OTHER_NAMES.get(attribute.toLowerCase()) ?? attribute);
  const field = path.reduce(child, start) ?? null;
  const { expects, holds }: Operator = OPERATORS[filter.operatorType];

  let fields: Value[] = field === null ? [] : [field];
  if (expects && intoArrays && Array.isArray(field)) fields = field;
  // A CloudEvent's attributes all have a text form, which is the one that headers carry.
  if (expects === texts.expects && path.length === 0 && typeof field !== "object") fields = [String(field)];
  return holds(fields, operandsOf(filter));
}
