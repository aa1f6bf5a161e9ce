import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { API_BASES } from "../operations/routes.ts";
import { createApi } from "./api.ts";
import { type Env, toResponse } from "./exchange.ts";
import { errorReply } from "./reply.ts";
import type { HttpParts } from "./server.ts";

/** Everything but webhooks and probes. */
export function createRoutes(parts: HttpParts): RequestListener {
  const app = new Hono<Env>({ strict: false });
  app.onError((error) => toResponse(errorReply(error, parts.service)));

  const api = createApi(parts);
  for (const base of API_BASES) app.route(base, api);
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
