import { toJson } from "../../model/json.ts";
import { isData, type Value } from "../../model/value.ts";
import { Origin } from "../origin.ts";
import { entriesOf } from "../values/print.ts";
import { AFTER_BACKSLASH, escapeAsJson, literalValue } from "./json.ts";
import { HOLE, isWhole, type Language, type Slot } from "./language.ts";
import { IN_COMMENT, Scanner } from "./scanner.ts";
import { bareSlot, parenthesized, textInQuotes, unsafeInSource, WHOLE_SOURCE } from "./source-code.ts";

const STRING_START = /(?:[rbuft]|r[bft]|[bft]r)?(?:"""|'''|"|')/iy;
const NAME = /[\p{L}\p{N}_]+/uy;
const IN_FIELD = unsafeInSource("inside an f-string's braces");

function literal(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isData(value)) return toJson(value);
  return `{${entriesOf(value)
    .map(([key, item]) => `${toJson(key)}: ${literal(item)}`)
    .join(", ")}}`;
}

const AS_LITERAL: Slot = { name: "outside quotes", write: (insert) => parenthesized(literal(literalValue(insert))) };

function escapeAsBytes(text: string): string {
  const latin1 = Buffer.from(text).toString("latin1");
  return escapeAsJson(latin1).replace(/\\u00(..)|\\.|[\x7f-\xff]/g, (found, digits?: string) => {
    if (found.length === 1) return `\\x${found.charCodeAt(0).toString(16)}`;
    return digits ? `\\x${digits}` : found;
  });
}

interface StringKind {
  prefix: string;
  quotes: string;
}

/** `quotesBefore` counts the string's own quote marks that stand in it just before the value. */
function inString({ prefix, quotes }: StringKind, quotesBefore: number, quotesAround: number): Slot {
  const quote = quotes.charAt(0);
  const isBytes = prefix.includes("b");
  const escaped = (text: string): string => (isBytes ? escapeAsBytes(text) : escapeAsJson(text)).replaceAll("'", "\\'");
  const withBraces = (text: string): string => (/[ft]/.test(prefix) ? text.replace(/[{}]/g, "$&$&") : text);

  return {
    name: `inside ${prefix}${quotes}...${quotes}`,
    write(insert) {
      const text = textInQuotes(quote, insert);
      // With nothing between them, the quotes on both sides would be read as a triple quote.
      const keepsQuotesApart = text === "" && quotesAround >= 3;
      if (!prefix.includes("r")) return keepsQuotesApart ? "\\\n" : withBraces(escaped(text));
      if (escaped(text) === text && !keepsQuotesApart) return withBraces(text);
      // A raw string has no escapes. It is closed and opened again around an ordinary one, and Python joins them.
      const ordinary = `${prefix.replace("r", "")}"${withBraces(escaped(quote.repeat(quotesBefore) + text))}"`;
      return `${quotes.slice(quotesBefore)} ${ordinary} ${prefix}${quotes}`;
    },
  };
}

class PythonScanner extends Scanner {
  scan(): Slot[] {
    while (!this.ended) if (!this.match(/#[^\r\n]*/y, IN_COMMENT)) this.token();
    return this.slots;
  }

  private token(): void {
    const start = this.match(STRING_START);
    if (start) {
      const quotes = start.replace(/^\w+/, "");
      this.string({ prefix: start.replace(quotes, "").toLowerCase(), quotes });
    } else if (!this.match(NAME)) {
      this.step(this.sees(HOLE) ? bareSlot(this.outline, this.at, AS_LITERAL) : AS_LITERAL);
    }
  }

  private string(kind: StringKind): void {
    const { prefix, quotes } = kind;
    const quote = quotes.charAt(0);
    const formats = /[ft]/.test(prefix);
    let quotesBefore = 0;
    while (!this.ended && !this.take(quotes)) {
      if (this.take(quote)) {
        quotesBefore++;
        continue;
      }
      if (this.sees(HOLE)) this.step(inString(kind, quotesBefore, this.quotesAround(quote)));
      else if (this.take("\\")) this.escape(formats);
      else if (formats && this.match(/\{(?!\{)/y)) this.overruling(IN_FIELD, () => this.field());
      else if (!this.take("{{")) this.at++;
      quotesBefore = 0;
    }
  }

  private escape(formats: boolean): void {
    // A backslash does not escape a brace.
    if (!(formats && this.sees("{"))) this.step(AFTER_BACKSLASH);
  }

  /** The quote marks on both sides of this hole and of any holes next to it, or 0 if one side has none. */
  private quotesAround(quote: string): number {
    const before = this.outline.slice(Math.max(0, this.at - 2), this.at);
    const after = this.outline.slice(this.at, this.at + 100).replaceAll(HOLE, "");
    if (!before.endsWith(quote) || !after.startsWith(quote)) return 0;
    return 2 + Number(before === quote + quote) + Number(after.startsWith(quote + quote));
  }

  /** An f-string's `{expression:format}`, after its opening brace. */
  private field(): void {
    let depth = 0;
    while (!this.ended && !(depth === 0 && (this.sees("}") || this.sees(":")))) {
      if (this.match(/[([{]/y)) depth++;
      else if (this.match(/[)\]}]/y)) depth--;
      else this.token();
    }
    while (!this.ended && !this.take("}")) {
      if (this.take("{")) this.field();
      else this.step(IN_FIELD);
    }
  }
}

export const python: Language = {
  slots: (outline) => (isWhole(outline) ? [WHOLE_SOURCE] : new PythonScanner(outline).scan()),
  trusts: Origin.raw,
  hasNull: true,
};
