import { hash } from "node:crypto";

/** PostgreSQL indexes no more than about 2,700 bytes of a row. Both stores keep to this, so that they agree. */
export const MAX_INDEXED_BYTES = 2400;

export function fitsIndex(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_INDEXED_BYTES;
}

/** Text of any length and content as part of an indexed key: itself when it is short and plain, else its hash. */
export function storableKey(text: string): string {
  return /^[ -~]{0,120}$/.test(text) ? `=${text}` : `#${hash("sha256", JSON.stringify(text), "base64url")}`;
}
