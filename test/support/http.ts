import { join } from "node:path";
import { HttpServer } from "../../src/http/server.ts";
import { toJson } from "../../src/model/json.ts";
import { Access } from "../../src/operations/people/access.ts";
import { readJson } from "./json.ts";
import { startService, type TestService, type TestServiceOptions } from "./service.ts";

export const TEST_TOKEN = "test-token-0123456789abcdef";

export interface Asking extends RequestInit {
  /** Sent as the body. */
  json?: unknown;
  /** In place of the service's own. Null sends none. */
  token?: string | null;
}

/** Talks to a service over HTTP. Paths are below /api/v1 unless they start with `//`, which means the root. */
export class TestApi {
  constructor(
    readonly url: string,
    readonly token: string,
  ) {}

  fetch(path: string, { json, token = this.token, ...init }: Asking = {}) {
    const headers = new Headers(init.headers);
    if (token !== null) headers.set("authorization", `Bearer ${token}`);
    if (json !== undefined) headers.set("content-type", "application/json");
    const url = this.url + (path.startsWith("//") ? path.slice(1) : `/api/v1${path}`);
    return fetch(url, { ...init, headers, body: json === undefined ? init.body : toJson(json) });
  }

  /** `ask("POST /flows", { body })` gives the status and the parsed body. */
  async ask(request: string, asking: Asking = {}) {
    const [method, ...path] = request.split(" ");
    const response = await this.fetch(path.join(" "), { method, ...asking });
    const text = await response.text();
    const isJson = text !== "" && response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, text, body: isJson ? readJson(text) : text };
  }

  /** Like `ask`, but gives the body alone, and fails the test on a refusal. */
  async ok(request: string, asking?: Asking) {
    const { status, body, text } = await this.ask(request, asking);
    if (status >= 300) throw new Error(`${request} was answered ${status}: ${text}`);
    return body;
  }
}

/** Puts a real HTTP server in front of a service as it is now. After a restart, serve it again. */
export async function serveHttp({ service, settings }: TestService, token = TEST_TOKEN) {
  const http = new HttpServer({ ...settings, port: 0, uiFolder: join(settings.data, "ui") });
  await http.listen();
  const access = new Access(service, token);
  http.serve(service, access);
  return Object.assign(new TestApi(http.url, token), { access, [Symbol.asyncDispose]: () => http.close() });
}

/** A TestService with its server as `api`. Dispose of it to stop both. */
export async function startServed(options?: TestServiceOptions) {
  const tripline = await startService(options);
  const api = await serveHttp(tripline);
  return Object.assign(tripline, {
    api,
    async [Symbol.asyncDispose]() {
      await tripline.stop();
      await api[Symbol.asyncDispose]();
    },
  });
}
