import { createRequire } from "node:module";
import type { Agent, Dispatcher, ProxyAgent } from "undici";
import type { HttpOptions, ProxyOptions } from "./message.ts";
import { basicAuth, parseTarget } from "./target.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const READ_IDLE_TIMEOUT_MS = 300_000;

// undici's index also loads fetch, WebSocket, a cache and mocks, at twice the memory, so it is left for proxies, which
// need it. The version is pinned, which makes the path to its Agent safe.
const require = createRequire(import.meta.url);

/** Keeps a pool of connections for each origin, for as long as the pool is in use. */
export function createDispatcher({ timeout, ssl, proxy }: HttpOptions): Dispatcher {
  const connect = {
    timeout: timeout?.connectTimeout ?? CONNECT_TIMEOUT_MS,
    rejectUnauthorized: !ssl?.insecureTrustAllCertificates,
  };
  // HTTP/2 forbids headers that flows may set, such as Connection.
  const common = { headersTimeout: READ_IDLE_TIMEOUT_MS, bodyTimeout: READ_IDLE_TIMEOUT_MS, allowH2: false };

  if (proxy?.type !== "HTTP" || !proxy.address) {
    const DirectAgent: typeof Agent = require("undici/lib/dispatcher/agent.js");
    return new DirectAgent({ ...common, connect });
  }
  const ProxiedAgent: typeof ProxyAgent = require("undici").ProxyAgent;
  return new ProxiedAgent({
    ...common,
    ...proxyAccess(proxy.address, proxy),
    // Most proxies refuse to tunnel to port 80. HTTPS is tunnelled all the same.
    proxyTunnel: false,
    proxyTls: { timeout: connect.timeout },
    requestTls: connect,
  });
}

function proxyAccess(address: string, { port, username, password }: ProxyOptions): { uri: string; token?: string } {
  const { origin, authorization } = parseTarget(address.includes("://") ? address : `http://${address}`);
  const url = new URL(origin);
  if (port) url.port = String(port);
  return { uri: url.origin, token: username === undefined ? authorization : basicAuth(username, password) };
}

/** Requests with the same key can share connections. */
export function dispatcherKey(options: HttpOptions | undefined): string {
  if (!options) return "";
  const deciding = [options.timeout?.connectTimeout, options.ssl, options.proxy];
  return deciding.some((option) => option !== undefined) ? JSON.stringify(deciding) : "";
}
