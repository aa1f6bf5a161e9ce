import { openApiDocument } from "../../src/http/openapi.ts";
import { operations } from "../../src/operations/index.ts";

/** The parameters of a route's path and query, by name, and what to send with them. */
export interface Given {
  body?: string | FormData | object;
  headers?: Record<string, string>;
  [parameter: string]: unknown;
}

type Paths = Record<string, Record<string, { operationId: string }>>;

const described = Object.entries(openApiDocument(operations, "0").paths as Paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { operationId }]) => [operationId, { method, path }] as const),
);

/** By operation id. */
export const ROUTES = new Map<string, { method: string; path: string }>([
  ...described,
  ...["healthz", "readyz", "metrics", "openapi.json"].map(
    (name) => [name, { method: "get", path: `/${name}` }] as const,
  ),
]);

export function requestFor(
  operationId: string,
  { body, headers, ...parameters }: Given,
): RequestInit & { path: string } {
  const route = ROUTES.get(operationId);
  if (!route) throw new Error(`There is no route ${operationId}.`);
  const path = route.path.replace(/\{(\w+)\}/g, (_match, name) => String(parameters[name]));
  const query = Object.entries(parameters).filter(([name]) => !route.path.includes(`{${name}}`));
  const isForm = body instanceof FormData;
  return {
    path: `${path}?${new URLSearchParams(query as string[][])}`,
    method: route.method.toUpperCase(),
    headers: { ...(body && !isForm && { "content-type": "application/json" }), ...headers },
    body: typeof body === "object" && !isForm ? JSON.stringify(body) : body,
  };
}
