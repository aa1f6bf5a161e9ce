// Control characters, save for tabs and line feeds, and the marks that reverse the direction of text.
const ACTS_ON_A_TERMINAL = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey instead of showing. In JSON the result means the same. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(ACTS_ON_A_TERMINAL, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
