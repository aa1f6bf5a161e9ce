import type { HttpRequest } from "./message.ts";

export const MAX_REDIRECTS = 20;

// Any header may be a credential (X-Api-Key, Private-Token), so another origin gets only those known not to be.
const HARMLESS_HEADER = /^(accept(-.+)?|content-.+|range|user-agent)$/i;
const BODY_HEADER = /^content-/i;

export function isRedirect(code: number): boolean {
  return code === 301 || code === 302 || code === 303 || code === 307 || code === 308;
}

/** The request to send to a redirect's target, by the rules that browsers follow. */
export function redirected(request: HttpRequest, code: number, sameOrigin: boolean): HttpRequest {
  const becomesGet = code === 303 ? request.method !== "HEAD" : code < 303 && request.method === "POST";
  const kept = Object.entries(request.headers ?? {}).filter(
    ([name]) => (sameOrigin || HARMLESS_HEADER.test(name)) && !(becomesGet && BODY_HEADER.test(name)),
  );
  const next = { ...request, headers: Object.fromEntries(kept) };
  return becomesGet ? { ...next, method: "GET", body: undefined } : next;
}
