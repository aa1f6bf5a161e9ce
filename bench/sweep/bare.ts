import { EventEmitter, once } from "node:events";
import { open } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { tempFolder } from "./data.ts";
import type { Scope } from "./scope.ts";

const PATIENCE_MS = 30_000;

export interface Bare extends AsyncDisposable {
  url: string;
  /** Syncs a request's body to disk, unless it is a GET, and answers with so many bytes. */
  exchange(request: RequestInit, answerBytes?: number): Promise<ArrayBuffer>;
  /** Writes a file and syncs it. */
  keep(content: string | Uint8Array): Promise<void>;
  /** Has `url` answer with this from now on. */
  serve(content: string, type?: string): string;
  /** Resolves once so many more requests have come to `url`/arrived. */
  arrivals(count: number): Promise<void>;
}

/** Node's own HTTP server, as the baseline of a request and as the other end of what flows send. */
export async function startBare(run: Scope): Promise<Bare> {
  const { path } = run.own(await tempFolder());
  const arrived = new EventEmitter();
  let served = { content: "", type: "" };

  async function keep(content: string | Uint8Array): Promise<void> {
    await using file = await open(join(path, "kept"), "w");
    await file.writeFile(content);
    await file.datasync();
  }

  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const [, what, bytes] = request.url?.split("/") ?? [];
    if (what === "served") return void response.writeHead(200, { "content-type": served.type }).end(served.content);
    if (what === "arrived") arrived.emit("arrived");
    if (what === "exchange" && request.method !== "GET") await keep(body);
    // Anything else gets what a Data Factory run needs to hear.
    response.end(what === "exchange" ? Buffer.alloc(Number(bytes)) : '{"runId": "1", "status": "Succeeded"}');
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    keep,
    exchange: async (request, answerBytes = 0) =>
      (await fetch(`${url}/exchange/${answerBytes}`, request)).arrayBuffer(),
    serve(content, type = "text/plain") {
      served = { content, type };
      return `${url}/served`;
    },
    arrivals: (count) =>
      new Promise((resolve, reject) => {
        let left = count;
        arrived.removeAllListeners().on("arrived", () => --left === 0 && resolve());
        setTimeout(() => reject(new Error(`${left} of ${count} never arrived.`)), PATIENCE_MS).unref();
      }),
    [Symbol.asyncDispose]: async () => server.close().closeAllConnections(),
  };
}
