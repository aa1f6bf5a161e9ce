import type { Method, Operation, Route } from "./operation.ts";

export const API_BASE = "/api/v1";
/** Kestra's tenant. Every route is served with and without it. */
export const API_BASES = [`${API_BASE}/main`, API_BASE];

const PARAMETER = /\{(\w+)\}/g;

export function routesOf({ route, aliases = [] }: Operation): Route[] {
  return [route, ...aliases];
}

export function splitRoute(route: Route): { method: Method; path: string } {
  const [method, path] = route.split(" ") as [Method, string];
  return { method, path };
}

export function fillPath(path: string, fill: (field: string) => string): string {
  return path.replace(PARAMETER, (_match, field: string) => fill(field));
}

/** `body` is the whole body, and `json` one key of a JSON body. */
export type Place = "path" | "header" | "query" | "body" | "json";

/** Where in a request a field of the input travels. */
export function placeOf(operation: Operation, field: string, route = operation.route): Place {
  if (route.includes(`{${field}}`)) return "path";
  if (operation.headers?.[field]) return "header";
  if (field === operation.body) return "body";
  const { method } = splitRoute(route);
  return operation.body || method === "GET" || method === "DELETE" ? "query" : "json";
}

export function fieldsAt(operation: Operation, place: Place, route = operation.route): string[] {
  return Object.keys(operation.input.shape).filter((field) => placeOf(operation, field, route) === place);
}
