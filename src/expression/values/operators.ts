import { isData, type Value } from "../../model/value.ts";
import type { Budget } from "../budget.ts";
import { Fault } from "../errors.ts";
import { memberOf } from "./access.ts";
import { asCondition, asInteger, asNumber, type Given, isText, mismatch } from "./expect.ts";
import { add, divide, isNumeric, magnitude, multiply, remainder, subtract } from "./numbers.ts";
import { describeValue, entriesOf, printValue } from "./print.ts";

export function areEqual(left: Given, right: Given): boolean {
  if (left === right) return true;
  if (typeof left === "string" && typeof right === "string") return false;
  if (isText(left)) return isText(right) && printValue(left) === printValue(right);
  if (isNumeric(left)) return isNumeric(right) && compare(left, right) === 0;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, at) => areEqual(item, right[at]));
  }
  if (!isData(left) || !isData(right)) return false;
  const entries = entriesOf(left);
  return (
    entries.length === entriesOf(right).length && entries.every(([key, item]) => areEqual(item, memberOf(right, key)))
  );
}

export function compare(left: Value, right: Value): number {
  if (typeof left === "number" && typeof right === "number") return Math.sign(left - right);
  if (isNumeric(left) && isNumeric(right)) return order(magnitude(left), magnitude(right));
  if (isText(left) && isText(right)) return order(printValue(left), printValue(right));
  const fix = isText(left) || isText(right) ? 'Turn text into a number with "| number".' : undefined;
  throw new Fault(`There is no order between ${describeValue(left)} and ${describeValue(right)}.`, fix);
}

function order<T>(left: T, right: T): number {
  if (left < right) return -1;
  return left > right ? 1 : 0;
}

export function contains(whole: Value, part: Value, budget: Budget): boolean {
  if (whole === null) return false;
  if (isData(whole)) return memberOf(whole, printValue(part)) !== undefined;
  if (isText(whole)) return part !== null && printValue(budget.read(whole)).includes(printValue(part));
  if (!Array.isArray(whole)) throw mismatch("text, a list or a map to look in", whole);
  const holds = (wanted: Value): boolean => budget.read(whole).some((item) => areEqual(item, wanted));
  return Array.isArray(part) ? part.every(holds) : holds(part);
}

/** From `first` to `last`, both included: integers, or single characters. */
export function range(first: Given, last: Given, step: number, budget: Budget): Value[] {
  if (typeof first === "string" && typeof last === "string" && first.length === 1 && last.length === 1) {
    return range(first.charCodeAt(0), last.charCodeAt(0), step, budget).map((code) =>
      String.fromCharCode(Number(code)),
    );
  }
  if (step === 0) throw mismatch("a step other than zero", step);
  const start = asInteger(first);
  const length = Math.max(0, Math.floor((asInteger(last) - start) / step) + 1);
  budget.allowItems(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

function join(left: Value, right: Value, budget: Budget): string {
  const text = budget.print(left) + budget.print(right);
  budget.allowSize(text.length);
  return text;
}

function plus(left: Value, right: Value, budget: Budget): Value {
  if (left === null || right === null)
    throw mismatch("a value on each side of +", null, "Join with ~, which skips null.");
  if (isText(left) || isText(right)) return join(left, right, budget);
  return Array.isArray(left) ? budget.made(left.concat(right)) : add(asNumber(left), asNumber(right));
}

function minus(left: Value, right: Value, budget: Budget): Value {
  if (!Array.isArray(left)) return subtract(asNumber(left), asNumber(right));
  const unwanted = Array.isArray(right) ? right : [right];
  return left.filter((item) => !contains(unwanted, [item], budget));
}

type BinaryOperator = (left: Value, right: Value, budget: Budget) => Value;

const equals: BinaryOperator = (left, right, budget) => areEqual(budget.read(left), right);
const isIn: BinaryOperator = (left, right, budget) => contains(right, left, budget);

/** Those that always evaluate both sides. */
export const BINARY_OPERATORS: Record<string, BinaryOperator> = {
  "==": equals,
  equals,
  "!=": (left, right, budget) => !equals(left, right, budget),
  "<": (left, right, budget) => compare(budget.read(left), right) < 0,
  ">": (left, right, budget) => compare(budget.read(left), right) > 0,
  "<=": (left, right, budget) => compare(budget.read(left), right) <= 0,
  ">=": (left, right, budget) => compare(budget.read(left), right) >= 0,
  contains,
  isIn,
  in: isIn,
  "not in": (left, right, budget) => !isIn(left, right, budget),
  "+": plus,
  "-": minus,
  "*": (left, right) => multiply(asNumber(left), asNumber(right)),
  "/": (left, right) => divide(asNumber(left), asNumber(right)),
  "%": (left, right) => remainder(asNumber(left), asNumber(right)),
  "~": join,
  "..": (left, right, budget) => range(left, right, 1, budget),
};

export const UNARY_OPERATORS: Record<string, (operand: Value) => Value> = {
  not: (operand) => !asCondition(operand),
  "-": (operand) => subtract(0, asNumber(operand)),
  "+": asNumber,
};
