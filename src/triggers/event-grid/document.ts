import { parseJson } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";

/** Undefined for anything but JSON within the limits. */
export function readDocument(
  content: string | Uint8Array,
  maxDepth: number,
  onError?: (error: unknown) => void,
): Value | undefined {
  try {
    return parseJson(typeof content === "string" ? content : new TextDecoder().decode(content), maxDepth);
  } catch (error) {
    onError?.(error);
    return undefined;
  }
}
