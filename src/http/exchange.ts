import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { JSON_TYPE, type Reply, SANDBOXED } from "./reply.ts";

export interface Env {
  Bindings: HttpBindings;
  /** Why the path did not fit a route that it looked like. */
  Variables: { misfit?: string };
}

/** One request and its response. */
export type Exchange = Context<Env>;

export const PRIVATE = { ...SANDBOXED, "cache-control": "no-store" };

export function toResponse({ status, headers, body }: Reply): Response {
  const content = body === undefined ? undefined : { "content-type": JSON_TYPE };
  return new Response(body, { status, headers: { ...content, ...PRIVATE, ...headers } });
}
