import { unescape as percentDecode } from "node:querystring";
import { TriplineError } from "../../model/problem.ts";

/** A URL, taken apart for sending. */
export interface Target {
  readonly origin: string;
  readonly host: string;
  /** With the query. */
  readonly path: string;
  /** From a `user:password@` in the URL. */
  readonly authorization: string | undefined;
}

/** Its errors never repeat the URL, whose path or query may be a secret. */
export function parseTarget(address: string, base?: string): Target {
  const url = URL.canParse(address, base) ? new URL(address, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new TriplineError("http.bad-url", {
      problem: `The address ${base ? "in the server's redirect " : ""}is not an HTTP or HTTPS URL.`,
      fix: base ? undefined : "Write it like https://example.com/path.",
    });
  }
  const { origin, host, pathname, search, username, password } = url;
  const authorization = username || password ? basicAuth(percentDecode(username), percentDecode(password)) : undefined;
  return { origin, host, path: pathname + search, authorization };
}

export function basicAuth(username: string, password = ""): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}
