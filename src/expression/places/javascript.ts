import { toJson } from "../../model/json.ts";
import { Origin } from "../origin.ts";
import { AFTER_BACKSLASH, escapeAsJson, literalValue } from "./json.ts";
import { HOLE, isWhole, type Language, type Slot } from "./language.ts";
import { IN_COMMENT, Scanner } from "./scanner.ts";
import { bareSlot, parenthesized, textInQuotes, unsafeInSource, WHOLE_SOURCE } from "./source-code.ts";

const COMMENT = /(?:\/\/|^#!)[^\r\n\u2028\u2029]*|\/\*[\s\S]*?(?:\*\/|$)/y;
const NAME = /\.?[\p{L}\p{N}_$]+/uy;
const REGULAR_EXPRESSION = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//y;
const BEFORE_A_VALUE = /^(?:return|typeof|instanceof|in|of|new|delete|void|throw|case|do|else|yield|await|default)$/;
const BEFORE_A_CONDITION = /^(?:if|while|for|with|await)$/;
const ENDS_A_VALUE = /[\p{L}\p{N}_$)\]"'`\0]$|^(?:\+\+|--)$/u;

const IN_REGULAR_EXPRESSION = unsafeInSource("in a regular expression");
const AFTER_UNCLEAR_SLASH = unsafeInSource('after a "/" that may or may not begin a regular expression');

/** In an object literal, unlike in JSON, a plain `"__proto__":` sets the prototype. */
function withPlainKeys(json: string): string {
  if (!json.includes('"__proto__":')) return json;
  return json.replace(/("(?:[^"\\]+|\\.)*")(:?)/g, (token, key) => (token === '"__proto__":' ? `[${key}]:` : token));
}

const AS_LITERAL: Slot = {
  name: "outside quotes",
  write: (insert) => parenthesized(withPlainKeys(toJson(literalValue(insert)))),
};

function inString(quote: string): Slot {
  const special = quote === "`" ? /[`${]/g : /'/g;
  return {
    name: `inside ${quote}...${quote}`,
    write: (insert) => escapeAsJson(textInQuotes(quote, insert)).replace(special, "\\$&"),
  };
}

class JavaScriptScanner extends Scanner {
  scan(): Slot[] {
    while (!this.ended) this.code("");
    return this.slots;
  }

  /** Up to and including `closer`. */
  private code(closer: string): void {
    let previous = "";
    while (!this.ended && !(closer && this.take(closer))) {
      if (!this.match(/\s+/y) && !this.match(COMMENT, IN_COMMENT)) previous = this.token(previous);
    }
  }

  /** Returns the token's text, or something that ends as it does. */
  private token(previous: string): string {
    if (this.sees("/")) return this.slash(previous);
    if (this.sees(HOLE)) return this.step(bareSlot(this.outline, this.at, AS_LITERAL));
    const token = this.match(NAME) ?? this.match(/\+\+|--|[\s\S]/y) ?? "";
    if (token === "{") {
      this.code("}");
      return "}";
    }
    if (token === "(") {
      this.code(")");
      return BEFORE_A_CONDITION.test(previous) ? ";" : ")";
    }
    if ("\"'`".includes(token)) this.string(token);
    return token;
  }

  /** A slash divides after a value and begins a regular expression elsewhere. A brace may end a value or a block. */
  private slash(previous: string): string {
    if (previous === "}") this.match(/[\s\S]*/y, AFTER_UNCLEAR_SLASH);
    const divides = ENDS_A_VALUE.test(previous) && !BEFORE_A_VALUE.test(previous);
    if (!divides && this.match(REGULAR_EXPRESSION, IN_REGULAR_EXPRESSION)) return ")";
    this.at++;
    return "/";
  }

  private string(quote: string): void {
    const slot = inString(quote);
    while (!this.ended && !this.take(quote)) {
      if (quote === "`" && this.take("${")) this.code("}");
      else this.step(this.take("\\") ? AFTER_BACKSLASH : slot);
    }
  }
}

export const javascript: Language = {
  slots: (outline) => (isWhole(outline) ? [WHOLE_SOURCE] : new JavaScriptScanner(outline).scan()),
  trusts: Origin.raw,
  hasNull: true,
};
