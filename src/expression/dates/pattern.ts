import { Fault } from "../errors.ts";

/** A run of one letter in a Java date pattern, such as `yyyy`. */
export interface Field {
  letter: string;
  count: number;
  /** The number of `p`s before it. */
  paddedWidth: number;
}

/** Text, a field, or the bracket around a part that may be absent. */
export type Token = string | Field | { bracket: string };

const TOKEN = /p*([A-Za-z])\1*|'(?:[^']|'')*'|[\s\S]/g;

/** How often each letter may be repeated. Other languages give meanings to the rest, such as a day's name to `ddd`. */
const COUNTS: [letters: string, counts: number[]][] = [
  ["WFa", [1]],
  ["V", [2]],
  ["dwHhKkms", [1, 2]],
  ["Ov", [1, 4]],
  ["D", [1, 2, 3]],
  ["B", [1, 4, 5]],
  ["z", [1, 2, 3, 4]],
  ["c", [1, 3, 4, 5]],
  ["GMLQqEeXxZ", [1, 2, 3, 4, 5]],
  ["S", [1, 2, 3, 4, 5, 6, 7, 8, 9]],
];

export function tokensOf(pattern: string): Token[] {
  return (pattern.match(TOKEN) ?? []).map((token) => {
    if (token === "'") throw new Fault(`The date pattern "${pattern}" has a quote that is never closed.`);
    if (token === "''") return "'";
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (token === "[" || token === "]") return { bracket: token };
    return /^[A-Za-z]/.test(token) ? fieldOf(token) : token;
  });
}

function fieldOf(token: string): Field {
  const letters = token.replace(/^p+(?=[^p])/, "");
  const letter = letters.charAt(0);
  const [, counts] = COUNTS.find(([those]) => those.includes(letter)) ?? [];
  if (!counts || counts.includes(letters.length)) {
    return { letter, count: letters.length, paddedWidth: token.length - letters.length };
  }
  const allowed = counts.map((count) => letter.repeat(count)).join(", ");
  const fix =
    letter === "d" ? "Write d or dd for the day's number, and EEE or EEEE for its name." : `Write one of ${allowed}.`;
  throw new Fault(`"${letters}" cannot be used in a date pattern.`, fix);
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
  ["iso_date", "yyyy-MM-dd[XXX]"],
  ["iso_offset_date", "yyyy-MM-dd[XXX]"],
  ["iso_ordinal_date", "yyyy-DDD[XXX]"],
  ["basic_iso_date", "yyyyMMdd[XX]"],
]);

export type NameWidth = "short" | "long" | "narrow";

/** How long a month's or a day's name is, by the number of letters. */
export function nameWidth(count: number): NameWidth {
  if (count <= 3) return "short";
  return count === 4 ? "long" : "narrow";
}
