import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { VERSION } from "../model/version.ts";
import { operations } from "../operations/index.ts";
import type { Metrics } from "../operations/metrics/metrics.ts";
import { API_BASES } from "../operations/routes.ts";
import { createApi, noRoute } from "./api.ts";
import { authenticate } from "./credentials.ts";
import { type Env, toResponse } from "./exchange.ts";
import { openApiDocument } from "./openapi.ts";
import { errorReply } from "./reply.ts";
import type { HttpParts } from "./server.ts";
import { createUi } from "./ui.ts";

/** Everything but webhooks and probes. */
export function createRoutes(parts: HttpParts): RequestListener {
  const app = new Hono<Env>({ strict: false });
  app.onError((error) => toResponse(errorReply(error, parts.service)));
  app.notFound((exchange) => toResponse(errorReply(noRoute(exchange), parts.service)));

  const api = createApi(parts);
  for (const base of API_BASES) app.route(base, api);
  app.all("/api/*", (exchange) => exchange.notFound());

  let description: string | undefined;
  app.get("/openapi.json", () => {
    description ??= JSON.stringify(openApiDocument(operations, VERSION));
    return toResponse({ status: 200, body: description });
  });

  let loading: Promise<Metrics> | undefined;
  app.get("/metrics", async (exchange) => {
    const isKnown = exchange.req.header("authorization") !== undefined;
    if (isKnown) await authenticate(parts, exchange);
    loading ??= import("../operations/metrics/metrics.ts").then(({ Metrics }) => new Metrics(parts.service));
    const metrics = await loading;
    return toResponse({
      status: 200,
      headers: { "content-type": metrics.contentType },
      body: await metrics.text(isKnown),
    });
  });

  app.route("/", createUi(parts.uiFolder));
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
