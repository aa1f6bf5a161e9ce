import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Env } from "./exchange.ts";

/** Stands in index.html for the nonce that lets the editor add its styles. */
const NONCE_PLACEHOLDER = "__CSP_NONCE__";

function pageHeaders(nonce: string): Record<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  return {
    "content-security-policy": policy.join("; "),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
  };
}

/** Serves the built web UI. Any other path gets its page, since each view has a URL of its own. */
export function createUi(folder: string): Hono<Env> {
  const ui = new Hono<Env>();
  const page = join(folder, "index.html");
  if (!existsSync(page)) return ui.get("*", (exchange) => exchange.text("This build has no web UI.", 404));

  const files = serveStatic({ root: folder, precompressed: true });
  ui.get("*", async (exchange, next) => {
    const { path } = exchange.req;
    const isAsset = path.startsWith("/assets/");
    const file = path === "/" || path === "/index.html" ? undefined : await files(exchange, async () => {});
    if (!file) return isAsset ? exchange.text("There is no such file.", 404) : next();
    file.headers.set("x-content-type-options", "nosniff");
    // An asset's name holds a hash of its content.
    file.headers.set("cache-control", isAsset ? "public, max-age=31536000, immutable" : "no-cache");
    return file;
  });
  return ui.get("*", async (exchange) => {
    const nonce = randomBytes(16).toString("base64");
    return exchange.html((await readFile(page, "utf8")).replaceAll(NONCE_PLACEHOLDER, nonce), 200, pageHeaders(nonce));
  });
}
