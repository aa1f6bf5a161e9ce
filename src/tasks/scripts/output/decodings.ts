// The ways in which a script commonly decodes text before it prints it.

const ESCAPE = /\\+(?:u([\da-f]{4})|x([\da-f]{2})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|[abefnrtv])/gi;
const PERCENT_ESCAPE = /%([\da-f]{2})/gi;

/** The letters that `::{` always gives in base64, by where it starts, and letters to fill their group of four. */
const BASE64_STARTS = [
  { letters: /O\s*j\s*p\s*7/g, filler: "" },
  { letters: /o\s*6\s*e/g, filler: "AD" },
  { letters: /6\s*O\s*n/g, filler: "AAA" },
];
/** Three letters turn up by chance, and a key's quote after them hardly does. */
const LIKELY_COMMAND = /^\0*::\{\s*"/;

/** Reading JSON undoes such escapes, and so does `echo` in some shells. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, (_, unicode?: string, hex?: string, octal?: string) => {
    const digits = unicode ?? hex ?? octal;
    return digits === undefined ? " " : String.fromCharCode(Number.parseInt(digits, octal ? 8 : 16));
  });
}

/** The text itself, and what URL or base64 decoding would make of it: at least `length` characters of each command. */
export function* decodingsOf(text: string, length: number): Generator<string> {
  yield text;
  const decoded = text.replace(PERCENT_ESCAPE, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  if (decoded !== text) yield unescaped(decoded);
  for (const { letters, filler } of BASE64_STARTS) {
    for (const { index } of text.matchAll(letters)) {
      const command = Buffer.from(filler + text.slice(index, index + 2 * length), "base64").toString("latin1");
      if (LIKELY_COMMAND.test(command)) yield unescaped(command);
    }
  }
}
