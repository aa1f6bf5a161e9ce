import { isData, type Value } from "../../model/value.ts";
import { literal, literalValue, quoted } from "../literal.ts";
import { Fields } from "./fields.ts";
import { FUNCTIONS } from "./functions.ts";
import { type Expression, ExpressionReader, parseExpression, Untranslatable } from "./syntax.ts";
import { filtered, joined, operand, single, type Term, textTerm } from "./terms.ts";

/** A trigger's system variables, by their paths in lower case, such as `trigger().scheduledtime`. */
export type Variables = Record<string, Term>;

const SYNONYMS: [RegExp, string][] = [
  [/^triggeroutputs\(\)/, "trigger().outputs"],
  [/^trigger\(\)\.outputs\.body/, "triggerbody()"],
];

/** Turns the value of a pipeline's parameter into what a flow writes for it. */
export function translateParameter(value: Value, variables: Variables): Value {
  const wrapped = new Fields(value);
  const isWrapped = isData(value) && /^expression$/i.test(String(wrapped.get("type")));
  const text = isWrapped ? (wrapped.get("value") ?? "") : value;
  if (typeof text !== "string") return literalValue(text);

  if (text.startsWith("@@") && !text.startsWith("@@{")) return literal(text.slice(1));
  if (/^@[^{@]/.test(text)) return `{{ ${translate(parseExpression(text, 1), variables).code} }}`;
  return interpolate(piecesOf(text, variables));
}

function piecesOf(source: string, variables: Variables): (string | Term)[] {
  const pieces: (string | Term)[] = [];
  const opener = /@?@\{/g;
  let text = "";
  let offset = 0;
  for (let found = opener.exec(source); found; found = opener.exec(source)) {
    text += source.slice(offset, found.index);
    if (found[0] === "@@{") {
      text += "@{";
    } else {
      const reader = new ExpressionReader(source, opener.lastIndex);
      pieces.push(text, translate(reader.expression(), variables));
      reader.expect(/\}/y, '"}"');
      opener.lastIndex = reader.offset;
      text = "";
    }
    offset = opener.lastIndex;
  }
  return [...pieces, text + source.slice(offset)].filter((piece) => piece !== "");
}

function interpolate(pieces: (string | Term)[]): string {
  const texts = pieces.filter((piece) => typeof piece === "string");
  if (texts.length === pieces.length) return literal(texts.join(""));
  // A lone expression would keep its type, and a brace or a line break beside a tag would be read as part of it.
  if (texts.some((text) => text.trim()) && !texts.some((text) => /[{\r\n]/.test(text))) {
    return pieces.map((piece) => (typeof piece === "string" ? piece : `{{ ${piece.code} }}`)).join("");
  }
  const terms = pieces.map((piece) => (typeof piece === "string" ? textTerm(piece) : piece));
  return `{{ ${joined("~", [textTerm(""), ...terms]).code} }}`;
}

function translate(expression: Expression, variables: Variables): Term {
  if (expression.kind === "literal") {
    return typeof expression.value === "string" ? textTerm(expression.value) : single(String(expression.value));
  }
  const path = pathOf(expression);
  const name = SYNONYMS.reduce((name, [written, usual]) => name.replace(written, usual), path?.toLowerCase() ?? "");
  const variable = Object.hasOwn(variables, name) && variables[name];
  if (variable) return variable;
  const isInsideVariable = Object.keys(variables).some((known) => name.startsWith(`${known}.`));
  if (/^(trigger|triggerbody|pipeline)\(\)/.test(name) && !isInsideVariable) {
    throw new Untranslatable(`${path} is not a variable of this kind of trigger.`);
  }

  if (expression.kind === "member") {
    const member = memberOf(translate(expression.of, variables), translate(expression.key, variables));
    return expression.isOptional ? joined("??", [member, single("null")]) : member;
  }
  const { written, args } = expression;
  const translation = FUNCTIONS.get(expression.name);
  if (!translation) throw new Untranslatable(`The function ${written}() has no counterpart here.`);
  if (args.length < translation.fewest || args.length > translation.most) {
    throw new Untranslatable(`${written}() with ${args.length} arguments has no counterpart here.`);
  }
  return translation.translate(...args.map((arg) => translate(arg, variables)));
}

/** Such as `trigger().outputs.windowStartTime`, for an expression that is nothing more. */
function pathOf(expression: Expression): string | undefined {
  if (expression.kind === "call") return expression.args.length === 0 ? `${expression.written}()` : undefined;
  if (expression.kind !== "member" || expression.key.kind !== "literal") return undefined;
  const start = pathOf(expression.of);
  return start && `${start}.${expression.key.value}`;
}

function memberOf(owner: Term, key: Term): Term {
  if (key.text === undefined) return single(`${operand(owner)}[${key.code}]`);
  return single(operand(owner) + (/^[a-z_]\w*$/i.test(key.text) ? `.${key.text}` : `[${quoted(key.text)}]`));
}

/** Data Factory gives every time in UTC, whatever the trigger's zone. */
export function inUtc(name: string): Term {
  return filtered(single(name), "date", textTerm("iso_instant"));
}
