import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describeError, TriplineError } from "../model/problem.ts";
import type { Access } from "../operations/people/access.ts";
import type { Service } from "../operations/service.ts";
import { Connections, TOO_MANY_CONNECTIONS } from "./connections.ts";
import { ALIVE, readiness } from "./probes.ts";
import { errorReply, send } from "./reply.ts";
import { Room } from "./room.ts";
import { receiveWebhook, WEBHOOK_URL } from "./webhook.ts";

export interface HttpOptions {
  host: string;
  port: number;
  /** How people reach the service, where that is through a proxy. */
  publicUrl?: string | undefined;
  /** How long a sender may take over a whole request, in milliseconds. */
  requestTimeout: number;
  maxConnections: number;
  /** The built web UI. */
  uiFolder: string;
}

/** What the routes are built from. */
export interface HttpParts extends HttpOptions {
  service: Service;
  access: Access;
  room: Room;
  /** Aborts when the server closes. */
  closing: AbortSignal;
}

const HEADERS_TIMEOUT_MS = 15_000;
/** Longer than load balancers keep an idle connection, so that it is never we who close one that they are about to use. */
const KEEP_ALIVE_MS = 75_000;
const LAST_ANSWERS_MS = 2000;
const BACKLOG = 4096;

/** With a stray slash too, or the probe would get the console's page and always pass. */
const PROBE_URL = /^\/(healthz|readyz)\/?(?:\?|$)/;

/** Takes the port before the service starts. Until `serve`, it answers the probes and keeps other requests waiting. */
export class HttpServer {
  private readonly server;
  private readonly connections: Connections;
  private readonly closing = new AbortController();
  private readonly early: Parameters<RequestListener>[] = [];
  private parts: HttpParts | undefined;
  private routes: Promise<RequestListener> | undefined;

  constructor(private readonly options: HttpOptions) {
    const { requestTimeout } = options;
    const headersTimeout = Math.min(HEADERS_TIMEOUT_MS, requestTimeout);
    this.server = createServer(
      {
        requestTimeout,
        headersTimeout,
        connectionsCheckingInterval: Math.ceil(headersTimeout / 3),
        keepAliveTimeout: KEEP_ALIVE_MS,
      },
      this.answer,
    );
    this.connections = new Connections(options.maxConnections);
    this.server.on("connection", (socket) => this.connections.add(socket));
    // The sender is told to go on only when its body is wanted.
    this.server.on("checkContinue", this.answer);
    setMaxListeners(0, this.closing.signal);
  }

  /** Where a program on this machine reaches it. */
  get url(): string {
    const { address, port } = this.server.address() as AddressInfo;
    const host = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
    return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
  }

  async listen(): Promise<void> {
    const { host, port } = this.options;
    try {
      await once(this.server.listen({ host, port, backlog: BACKLOG }), "listening");
    } catch (cause) {
      const inUse = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
      throw new TriplineError("http.cannot-listen", {
        problem: inUse
          ? `Port ${port} on ${host} is in use.`
          : `Cannot listen on ${host}:${port}: ${describeError(cause)}.`,
        fix: inUse ? "Stop the program that has it, or choose another with --port." : "Check --host and --port.",
        cause,
      });
    }
  }

  serve(service: Service, access: Access): void {
    const room = new Room(service.host.settings.maxBodySize);
    this.parts = { ...this.options, service, access, room, closing: this.closing.signal };
    for (const [request, response] of this.early.splice(0)) this.answer(request, response);
  }

  /** For after the service has stopped, when every request that is left is about to get its answer. */
  async close(): Promise<void> {
    this.closing.abort();
    const sweep = setInterval(() => this.server.closeIdleConnections(), 20);
    const deadline = setTimeout(() => this.server.closeAllConnections(), this.parts ? LAST_ANSWERS_MS : 0);
    await new Promise((resolve) => this.server.close(resolve));
    clearInterval(sweep);
    clearTimeout(deadline);
  }

  private readonly answer = (request: IncomingMessage, response: ServerResponse): void => {
    const { parts, connections } = this;
    connections.noteRequest(request.socket, response);
    const webhook = WEBHOOK_URL.exec(request.url as string);
    if (parts && webhook && !connections.areTooMany)
      void receiveWebhook(parts.service, parts.room, webhook, request, response);
    else void this.answerOthers(request, response);
  };

  private async answerOthers(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { parts } = this;
    const probe = PROBE_URL.exec(request.url as string)?.[1];
    if (probe === "healthz") return send(response, ALIVE);
    if (probe === "readyz") return send(response, await readiness(parts?.service));
    if (this.connections.areTooMany) return send(response, TOO_MANY_CONNECTIONS);
    if (!parts) return void this.early.push([request, response]);
    try {
      // A service that only takes events never loads the rest.
      this.routes ??= import("./routes.ts").then(({ createRoutes }) => createRoutes(parts));
      (await this.routes)(request, response);
    } catch (error) {
      send(response, errorReply(error, parts.service));
    }
  }
}
