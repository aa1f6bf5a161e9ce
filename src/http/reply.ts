import type { ServerResponse } from "node:http";
import { type ErrorKind, TriplineError } from "../model/problem.ts";
import type { Service } from "../operations/service.ts";

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** JSON, unless `headers` says otherwise. */
  body?: string;
}

export const JSON_TYPE = "application/json";

/** For what holds users' data: a browser that opens it runs nothing, and gives it an origin of its own. */
export const SANDBOXED = {
  "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
};

const STATUS: Record<ErrorKind, number> = {
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  "too-large": 413,
  invalid: 422,
  "too-many": 429,
  unavailable: 503,
};

const HEADERS: Partial<Record<ErrorKind, Record<string, string>>> = {
  // Not Basic, which a browser would remember and send along with requests that other sites make.
  unauthorized: { "www-authenticate": "Bearer" },
  "too-many": { "retry-after": "60" },
  unavailable: { "retry-after": "1" },
};

export function errorReply(error: unknown, { host, surroundings }: Service): Required<Reply> {
  if (!(error instanceof TriplineError)) {
    host.logger.error({ err: error }, "A request failed");
    const message = "Tripline failed to answer. The service's log has the cause.";
    return { status: 500, headers: {}, body: JSON.stringify({ code: "internal", message }) };
  }
  const { code, kind, message, problem, fix } = error;
  const details = { code, message, problem, fix, problems: "problems" in error ? error.problems : undefined };
  const masked = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? surroundings.mask(value) : value;
  return { status: STATUS[kind], headers: HEADERS[kind] ?? {}, body: JSON.stringify(details, masked) };
}

export function send(response: ServerResponse, { status, headers, body = "" }: Reply): void {
  const content = status === 204 ? {} : { "content-type": JSON_TYPE, "content-length": Buffer.byteLength(body) };
  response.writeHead(status, headers ? { ...content, ...SANDBOXED, ...headers } : content);
  response.end(body);
}
