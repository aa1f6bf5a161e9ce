import { Hono } from "hono";
import { TriplineError } from "../model/problem.ts";
import { operations } from "../operations/index.ts";
import type { Operation, Route } from "../operations/operation.ts";
import { authorize, perform } from "../operations/perform.ts";
import { fillPath, routesOf, splitRoute } from "../operations/routes.ts";
import { answer } from "./answers.ts";
import { Body } from "./body.ts";
import { contextOf } from "./context.ts";
import { authenticate, refuseOtherSites, STRANGER } from "./credentials.ts";
import type { Env, Exchange } from "./exchange.ts";
import { pathMisfit, readInput } from "./input.ts";
import type { HttpParts } from "./server.ts";

/** A route for each operation, to be mounted at each of the API's bases. */
export function createApi(parts: HttpParts): Hono<Env> {
  const api = new Hono<Env>();
  for (const { operation, route } of routesInOrder()) {
    const { method, path } = splitRoute(route);
    const pattern = fillPath(path, (field) => `:${field}`);
    api.on(method, pattern, (exchange, next) => {
      const misfit = pathMisfit(operation, exchange);
      if (!misfit) return serve(parts, operation, route, exchange);
      exchange.set("misfit", misfit);
      return next();
    });
  }
  api.all("*", async (exchange) => {
    await authenticate(parts, exchange);
    throw noRoute(exchange);
  });
  return api;
}

export function noRoute(exchange: Exchange): TriplineError {
  return new TriplineError("route.not-found", {
    kind: "not-found",
    problem: `There is nothing at ${exchange.req.method} ${exchange.req.path}.`,
    fix: exchange.get("misfit") ?? "/openapi.json lists every route.",
  });
}

/** Where two routes fit one path, the one with more fixed words is tried first. */
function routesInOrder(): { operation: Operation; route: Route }[] {
  const parameters = (route: Route): number => route.split("{").length;
  return operations
    .flatMap((operation: Operation) => routesOf(operation).map((route) => ({ operation, route })))
    .sort((first, second) => parameters(first.route) - parameters(second.route));
}

async function serve(parts: HttpParts, operation: Operation, route: Route, exchange: Exchange): Promise<Response> {
  const caller = operation.role === "anyone" ? STRANGER : await authenticate(parts, exchange);
  refuseOtherSites(parts, exchange);
  authorize(operation, caller);
  const body = new Body(parts.room, exchange.env.incoming, exchange.env.outgoing);
  try {
    const given = await readInput(operation, route, { exchange, body, limits: parts.service.host.settings });
    const context = await contextOf(parts, caller, exchange);
    const output = await perform(operation, given, context);
    const isStream = operation.answer === "events";
    return await answer(
      operation,
      isStream ? whileKnown(output as AsyncIterable<unknown>, parts, exchange) : output,
      context,
      exchange,
    );
  } finally {
    body.release();
  }
}

/** A stream may last for days, and must not outlive the token or the session that opened it. */
async function* whileKnown(events: AsyncIterable<unknown>, parts: HttpParts, exchange: Exchange): AsyncGenerator {
  for await (const event of events) {
    await authenticate(parts, exchange);
    yield event;
  }
}
