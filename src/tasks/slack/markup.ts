/** Slack cuts a message here. */
const LONGEST_MESSAGE = 40_000;

const MARKUP = /[<>*_[\]()]/;
/** After `<` these begin a mention. */
const SIGIL = /[!@#]/;
const EMPHASIS = /\*\*.+?\*\*|__.+?__/g;
// The scheme keeps a value such as `!channel` from becoming a mention.
const LINK = /\[([^[\]]+)\]\(((?:https?|mailto|slack):[^()\s]+)\)/g;

/** Rewrites the author's Markdown for Slack. `data` are the values from elsewhere in the message, which stay text. */
export function slackText(message: string, data: Iterable<string>): string {
  const isData = dataPositions(message, data);
  // As long as the message, with the author's markup alone. What is found in it is rewritten in `pieces`.
  const outline = message.replace(new RegExp(MARKUP, "g"), (mark, index) => (isData[index] ? "x" : mark));
  const pieces = escapedCharacters(message, isData);

  for (const { 0: found, index } of outline.matchAll(EMPHASIS)) {
    pieces[index] = "";
    pieces[index + found.length - 1] = "";
  }
  for (const { 0: found, 1: label = "", index } of outline.matchAll(LINK)) {
    const labelEnd = index + 1 + label.length;
    const end = index + found.length;
    pieces[index] = `<${pieces.slice(labelEnd + "](".length, end - 1).join("")}|`;
    pieces[labelEnd] = ">";
    pieces.fill("", labelEnd + 1, end);
  }
  return pieces.join("");
}

/** Leaves the author's own Slack markup as it is. `hasBareMention` tells of a value such as `@here`. */
export function escapeData(message: string, data: Iterable<string>): { text: string; hasBareMention: boolean } {
  const isData = dataPositions(message, data);
  const bareMentions = [...message.matchAll(/(?<![\w<])@\w/g)];
  return {
    text: escapedCharacters(message, isData).join(""),
    hasBareMention: bareMentions.some(({ index }) => isData[index]),
  };
}

/** Slack reads a pair of angle brackets as a mention or a link. */
function escapedCharacters(message: string, isData: Uint8Array): string[] {
  const characters = message.split("");
  for (const { 0: bracket, index } of message.matchAll(/[<>]/g)) {
    const linkBecomesMention = bracket === "<" && isData[index + 1] && SIGIL.test(message.charAt(index + 1));
    if (isData[index] || linkBecomesMention) characters[index] = bracket === "<" ? "&lt;" : "&gt;";
  }
  return characters;
}

/** Every place where a value occurs counts as data, which at worst leaves some of the author's markup as it is. */
function dataPositions(message: string, data: Iterable<string>): Uint8Array {
  const isData = new Uint8Array(message.length);
  // Searching for values that overlap themselves takes too long in a text of any length.
  if (message.length > LONGEST_MESSAGE) return isData.fill(1);
  for (const text of data) {
    if (!MARKUP.test(text) && !SIGIL.test(text)) continue;
    for (let at = message.indexOf(text); at !== -1; at = message.indexOf(text, at + 1)) {
      isData.fill(1, at, at + text.length);
    }
  }
  return isData;
}
