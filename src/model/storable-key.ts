import { hash } from "node:crypto";

/** Text of any length and content as part of an indexed key: itself when it is short and plain, else its hash. */
export function storableKey(text: string): string {
  return /^[ -~]{0,120}$/.test(text) ? `=${text}` : `#${hash("sha256", JSON.stringify(text), "base64url")}`;
}
