// Nearly every key of a flow is a template, so text from an imported file passes through here on its way in.
import { isData, type Value, WholeDecimal } from "../model/value.ts";

/** A template that renders as exactly this text. */
export function literal(text: string): string {
  const firstTag = text.search(/\{[{%#]/);
  if (firstTag < 0) return text;
  const enclosed = text.slice(firstTag).replaceAll("endraw", "end{% endraw %}{% raw %}raw");
  return `${text.slice(0, firstTag)}{% raw %}${enclosed}{% endraw %}`;
}

/** The same for every text in a value, keys included. */
export function literalValue(value: Value): Value {
  if (typeof value === "string") return literal(value);
  if (value instanceof WholeDecimal) return value.value;
  if (Array.isArray(value)) return value.map(literalValue);
  if (!isData(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [literal(key), literalValue(item ?? null)]));
}

/** An expression whose value is exactly this text. */
export function quoted(text: string): string {
  if (!text.includes("\\")) return `'${text.replaceAll("'", "\\'")}'`;
  // A backslash cannot be escaped in a template's string, and so cannot stand last or before a quote.
  const encoded = text.replace(/[\\'%+]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return `('${encoded}' | urldecode)`;
}

/** A regular expression that matches exactly this text. It opens no tag either, since each brace is escaped. */
export function literalPattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^|}]/g, "\\$&").replaceAll("{", "[{]");
}
