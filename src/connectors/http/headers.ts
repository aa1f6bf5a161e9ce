import type { IncomingHttpHeaders } from "node:http";
import type { HttpRequest, ReplyHeaders } from "./message.ts";
import type { Target } from "./target.ts";

const USER_AGENT = "Tripline";
const NON_ASCII = /[^\0-\x7f]/;

/** Names and values in turn, which undici takes without copying. */
export function outgoingHeaders({ headers, body, contentType }: HttpRequest, { authorization }: Target): string[] {
  const list: string[] = [];
  const isStreamed = typeof body === "object";
  for (const name in headers) {
    if (!isSetByUs(name.toLowerCase(), isStreamed)) list.push(name, asBytes(headers[name] ?? ""));
  }

  if (isStreamed) list.push("content-type", body.contentType, "content-length", String(body.length));
  else if (body !== undefined && contentType && !headerValue(headers, "content-type")) {
    list.push("content-type", contentType);
  }
  if (authorization && !headerValue(headers, "authorization")) list.push("authorization", authorization);
  if (!headerValue(headers, "user-agent")) list.push("user-agent", USER_AGENT);
  return list;
}

function isSetByUs(name: string, isStreamed: boolean): boolean {
  return name === "content-length" || name === "transfer-encoding" || (isStreamed && name === "content-type");
}

/** Header text is written as Latin-1, so this sends UTF-8, as curl does. */
function asBytes(value: string): string {
  const text = value.trim();
  return NON_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
}

/** `name` is in lower case, and the keys of `headers` in any. */
export function headerValue<T>(headers: Record<string, T> | undefined, name: string): T | undefined {
  for (const key in headers) {
    if (key.toLowerCase() === name) return headers[key];
  }
  return undefined;
}

/** Changes `headers` in place. */
export function asLists(headers: IncomingHttpHeaders): ReplyHeaders {
  for (const name in headers) {
    const value = headers[name];
    if (typeof value === "string") headers[name] = [value];
  }
  return headers as ReplyHeaders;
}
