import { parseJson, toJson } from "../../model/json.ts";
import { type Data, isData, type Value } from "../../model/value.ts";
import { escapeData } from "./markup.ts";

/** Where a message, an attachment and an attachment's field have markup. None of them has a `type`. */
const MARKUP_KEYS = new Set(["text", "pretext", "fallback", "title", "author_name", "footer", "value"]);

/** Keeps the values that were `printed` into a message's JSON from becoming Slack's markup. */
export function escapePayload(json: string, printed: string[]): string {
  const data = new Set(printed.flatMap((text) => [text, ...textsInJson(text)]));

  function escaped(value: Value): Value {
    if (Array.isArray(value)) return value.map(escaped);
    if (!isData(value)) return value;
    const hasMarkup = value.type === undefined || value.type === "mrkdwn";
    const copy: Data = { ...value };
    for (const [key, inner = null] of Object.entries(value)) {
      if (typeof inner !== "string") copy[key] = escaped(inner);
      else if (hasMarkup && MARKUP_KEYS.has(key)) {
        const { text, hasBareMention } = escapeData(inner, data);
        copy[key] = text;
        // In a block, Slack otherwise makes a mention of it.
        if (hasBareMention && value.type === "mrkdwn") copy.verbatim = true;
      }
    }
    return copy;
  }
  return toJson(escaped(parseJson(json)));
}

/** Outside quotes, a value that is JSON becomes part of the message, and its strings lose their escapes. */
function textsInJson(text: string): string[] {
  const texts: string[] = [];
  try {
    JSON.parse(text, (_key, value) => typeof value === "string" && texts.push(value));
    return texts;
  } catch {
    return [];
  }
}
