import type { Problem } from "../../model/problem.ts";
import { API_BASE, fillPath, splitRoute } from "../../operations/routes.ts";
import { parseExactly } from "../text/json.ts";
import { BODY_FIELDS, type Input, type Name, type Output, ROUTES } from "./routes.ts";

interface Refusal {
  code?: string;
  message?: string;
  problems?: Problem[];
}

export class ApiError extends Error {
  readonly code: string | undefined;
  readonly problems: Problem[];

  /** The status is 0 when no answer came. */
  constructor(
    readonly status: number,
    { code, message = `The service answered ${status}. Try again shortly.`, problems = [] }: Refusal,
  ) {
    super(message);
    this.code = code;
    this.problems = problems;
  }
}

/** Leaves out what is absent, and repeats the name for each item of a list. */
export function queryOf(fields: object): string {
  const pairs = Object.entries(fields).flatMap(([field, value]) =>
    [value ?? []].flat().map((each: unknown) => [field, String(each)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
}

/** A record that holds a file travels as a form. */
function encode(body: unknown): BodyInit | undefined {
  if (body === undefined || typeof body === "string") return body;
  const entries = Object.entries(body as object);
  if (!entries.some(([, value]) => value instanceof File)) return JSON.stringify(body);
  const form = new FormData();
  for (const [field, value] of entries) form.set(field, value);
  return form;
}

export function requestOf<N extends Name>(name: N, input: Input<N>): { url: string; method: string; body?: unknown } {
  const { method, path } = splitRoute(ROUTES[name]);
  const given: Record<string, unknown> = input;
  const url = API_BASE + fillPath(path, (field) => encodeURIComponent(String(given[field])));
  const others = Object.fromEntries(Object.entries(given).filter(([field]) => !path.includes(`{${field}}`)));

  const bodyField: string | undefined = BODY_FIELDS[name];
  if (bodyField) return { url: url + queryOf({ ...others, [bodyField]: undefined }), method, body: others[bodyField] };
  return method === "GET" || method === "DELETE"
    ? { url: url + queryOf(others), method }
    : { url, method, body: others };
}

export async function call<N extends Name>(name: N, input: Input<N>, signal?: AbortSignal): Promise<Output<N>> {
  const { url, method, body } = requestOf(name, input);
  const response = await fetch(url, { method, body: encode(body), signal }).catch(() => {
    throw new ApiError(0, { message: "The service cannot be reached. Check that it is running." });
  });
  // A proxy in between may answer with a page of its own.
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => ({})));
  const text = await response.text();
  return (text === "" ? undefined : parseExactly(text)) as Output<N>;
}
