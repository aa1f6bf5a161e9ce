import { parseJson } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";

/** Undefined for anything but JSON within the limits. */
export function readDocument(content: string | Uint8Array, maxDepth: number): Value | undefined {
  try {
    return parseJson(typeof content === "string" ? content : new TextDecoder().decode(content), maxDepth);
  } catch {
    return undefined;
  }
}
