import { Fault } from "../errors.ts";

/** A run of one letter in a Java date pattern, such as `yyyy`. */
export interface Field {
  letter: string;
  count: number;
}

/** Text, a field, or the bracket around a part that may be absent. */
export type Token = string | Field | { bracket: string };

const TOKEN = /([A-Za-z])\1*|''|'(?:[^']|'')*'|[\s\S]/g;

export function tokensOf(pattern: string): Token[] {
  return (pattern.match(TOKEN) ?? []).map((token) => {
    if (token === "'") throw new Fault(`The date pattern "${pattern}" has a quote that is never closed.`);
    if (token === "''") return "'";
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (token === "[" || token === "]") return { bracket: token };
    return /^[A-Za-z]/.test(token) ? { letter: token.charAt(0), count: token.length } : token;
  });
}

export function unknownLetter(letter: string): Fault {
  return new Fault(
    `The letter "${letter}" cannot be used in this date pattern.`,
    `If it is meant as text, write '${letter}'.`,
  );
}

const SQL = "yyyy-MM-dd HH:mm:ss";

/** Kestra's names for plain patterns. */
export const NAMED_PATTERNS = new Map([
  ["iso", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"],
  ["iso_milli", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"],
  ["iso_sec", "yyyy-MM-dd'T'HH:mm:ssXXX"],
  ["sql", `${SQL}.SSSSSS`],
  ["sql_milli", `${SQL}.SSS`],
  ["sql_sec", SQL],
  ["sql_seq", SQL],
  ["iso_local_date", "yyyy-MM-dd"],
  ["iso_date", "yyyy-MM-ddXXX"],
  ["iso_offset_date", "yyyy-MM-ddXXX"],
  ["iso_ordinal_date", "yyyy-DDDXXX"],
  ["basic_iso_date", "yyyyMMddXX"],
]);

export type NameWidth = "short" | "long" | "narrow";

/** How long a month's or a day's name is, by the number of letters. */
export function nameWidth(count: number): NameWidth {
  if (count <= 3) return "short";
  return count === 4 ? "long" : "narrow";
}
