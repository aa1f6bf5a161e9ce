import { generateCookie, getCookie } from "hono/cookie";
import { TriplineError } from "../model/problem.ts";
import type { Caller } from "../model/roles.ts";
import type { Browser } from "../operations/operation.ts";
import type { Exchange } from "./exchange.ts";
import type { HttpParts } from "./server.ts";

export const SESSION_COOKIE = "tripline_session";
/** The store decides when a session ends. This only has to be no sooner. */
const COOKIE_SECONDS = 30 * 86_400;

/** The caller of an operation that needs no credential. */
export const STRANGER: Caller = { name: "anyone", role: "viewer" };

export async function authenticate({ access }: HttpParts, exchange: Exchange): Promise<Caller> {
  const secret = headerSecret(exchange) ?? getCookie(exchange, SESSION_COOKIE);
  const caller = secret ? await access.identify(secret) : undefined;
  if (caller) return caller;
  throw new TriplineError("access.unauthorized", {
    kind: "unauthorized",
    problem: secret ? "The token or session is not valid." : "This needs a token.",
    fix: 'Sign in, or send "Authorization: Bearer TOKEN" with TRIPLINE_TOKEN or the file "token" in the data folder.',
  });
}

function headerSecret(exchange: Exchange): string | undefined {
  const [, scheme, value = ""] = /^(bearer|basic) +(.*)$/i.exec(exchange.req.header("authorization") ?? "") ?? [];
  if (!scheme) return undefined;
  if (scheme.toLowerCase() === "bearer") return Buffer.from(value, "latin1").toString();
  const pair = Buffer.from(value, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1);
}

/** A browser sends its cookie whichever page makes the request, so a change must show that it comes from ours. */
export function refuseOtherSites(parts: HttpParts, exchange: Exchange): void {
  const { method } = exchange.req;
  if (method === "GET" || method === "HEAD" || headerSecret(exchange) !== undefined) return;
  if (comesFromOurPage(parts, exchange) ?? getCookie(exchange, SESSION_COOKIE) === undefined) return;
  throw new TriplineError("access.cross-site", {
    kind: "forbidden",
    problem: "This request does not come from Tripline's own pages.",
    fix: "Programs send a token in the Authorization header. Behind a proxy, set --public-url.",
  });
}

/** Undefined when nothing says, which means that it is no browser. */
function comesFromOurPage({ publicUrl }: HttpParts, { req }: Exchange): boolean | undefined {
  const site = req.header("sec-fetch-site");
  if (site) return site === "same-origin";
  const origin = req.header("origin");
  if (!origin) return undefined;
  return origin === publicUrl || (URL.canParse(origin) && new URL(origin).host === req.header("host"));
}

export function originOf({ publicUrl }: HttpParts, { req }: Exchange): string {
  if (publicUrl) return publicUrl;
  return `${req.header("x-forwarded-proto") === "https" ? "https" : "http"}://${new URL(req.url).host}`;
}

export function browserOf(parts: HttpParts, exchange: Exchange): Browser {
  return {
    address: exchange.env.incoming.socket.remoteAddress ?? "",
    session: getCookie(exchange, SESSION_COOKIE),
    setSession(secret) {
      const cookie = generateCookie(SESSION_COOKIE, secret ?? "", {
        httpOnly: true,
        sameSite: "Strict",
        secure: (exchange.req.header("origin") ?? originOf(parts, exchange)).startsWith("https:"),
        maxAge: secret ? COOKIE_SECONDS : 0,
      });
      exchange.env.outgoing.setHeader("set-cookie", cookie);
    },
  };
}
