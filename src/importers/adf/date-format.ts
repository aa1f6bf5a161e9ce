import { Untranslatable } from "./syntax.ts";

/** What Data Factory's date functions give when they are told no format. */
export const ROUND_TRIP = "yyyy-MM-ddTHH:mm:ss.fffffffK";

const STANDARD_FORMATS = new Map([
  ["o", ROUND_TRIP],
  ["O", ROUND_TRIP],
  ["s", "yyyy-MM-ddTHH:mm:ss"],
  ["u", "yyyy-MM-dd HH:mm:ssZ"],
  ["r", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"],
  ["R", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"],
]);

const RENAMED_FIELDS = new Map([
  ["ddd", "EEE"],
  ["dddd", "EEEE"],
  ["tt", "a"],
  ["K", "XXX"],
  ["zzz", "xxx"],
]);

const SAME_FIELD = /^(yy|yyyy|M{1,4}|dd?|HH?|hh?|mm?|ss?)$/;
const TOKEN = /([dfFghHKmMstyz])\1*|'([^']*)'|"([^"]*)"|\\(.)|(.)/gs;

/** Turns a .NET date format into the Java pattern that templates take. */
export function javaPattern(format: string): string {
  const custom = format.length > 1 ? format : STANDARD_FORMATS.get(format);
  if (custom === undefined) throw new Untranslatable(`The date format "${format}" has no counterpart here.`);

  let pattern = "";
  let text = "";
  for (const [token, letter, ...texts] of custom.matchAll(TOKEN)) {
    if (letter === undefined) {
      // Outside quotes, % only marks a lone letter as a field.
      text += token === "%" ? "" : texts.join("");
    } else {
      pattern += asText(text) + fieldFor(token);
      text = "";
    }
  }
  return pattern + asText(text);
}

function fieldFor(token: string): string {
  if (SAME_FIELD.test(token)) return token;
  if (/^f{1,7}$/.test(token)) return "S".repeat(token.length);
  const renamed = RENAMED_FIELDS.get(token);
  if (renamed === undefined) throw new Untranslatable(`"${token}" in a date format has no counterpart here.`);
  return renamed;
}

function asText(text: string): string {
  const doubled = text.replaceAll("'", "''");
  return /[a-z[\]]/i.test(text) ? `'${doubled}'` : doubled;
}
