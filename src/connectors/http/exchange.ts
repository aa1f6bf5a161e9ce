import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { TriplineError } from "../../model/problem.ts";
import { requestFailed } from "./errors.ts";
import { asLists, outgoingHeaders } from "./headers.ts";
import type { HttpReply, HttpRequest, ReplyHeaders } from "./message.ts";
import { isRedirect, MAX_REDIRECTS, redirected } from "./redirect.ts";
import { parseTarget, type Target } from "./target.ts";

export type Controller = Dispatcher.DispatchController;

const NO_HEADERS: ReplyHeaders = {};

/**
 * One request and the redirects that follow it. A subclass decides what becomes of the last reply's body.
 * It is undici's handler itself, which spares each request the streams and signals of `undici.request`.
 */
export abstract class Exchange<Body> implements Dispatcher.DispatchHandler {
  protected code = 0;
  protected headers = NO_HEADERS;
  protected controller: Controller | undefined;
  private abortReason: Error | undefined;
  private location: string | undefined;
  private redirects = 0;

  constructor(
    private readonly dispatcher: Dispatcher,
    protected request: HttpRequest,
    protected target: Target,
    private readonly resolve: (reply: HttpReply<Body>) => void,
    private readonly reject: (error: Error) => void,
  ) {}

  protected abstract receive(chunk: Buffer): void;
  protected abstract finish(): void;

  protected deliver(body: Body): void {
    this.resolve({ code: this.code, headers: this.headers, body, host: this.target.host });
  }

  protected fail(error: Error): void {
    this.reject(error);
  }

  send(): void {
    if (this.abortReason) return;
    const { method, body, options } = this.request;
    const idleTimeout = options?.timeout?.readIdleTimeout;
    this.dispatcher.dispatch(
      {
        origin: this.target.origin,
        path: this.target.path,
        method,
        headers: outgoingHeaders(this.request, this.target),
        body: typeof body === "object" ? Readable.from(body.open(), { objectMode: false }) : body,
        headersTimeout: idleTimeout,
        bodyTimeout: idleTimeout,
      },
      this,
    );
  }

  /** Fails at once. A request that is still waiting for its connection is dropped before it is written. */
  abort(reason: Error): void {
    this.abortReason ??= reason;
    this.fail(reason);
    this.controller?.abort(reason);
  }

  onRequestStart(controller: Controller): void {
    this.controller = controller;
    if (this.abortReason) controller.abort(this.abortReason);
  }

  onResponseStart(_: Controller, code: number, headers: IncomingHttpHeaders): void {
    this.code = code;
    this.headers = asLists(headers);
    const follows = isRedirect(code) && this.request.options?.followRedirects !== false;
    this.location = follows ? this.headers.location?.[0] : undefined;
  }

  onResponseData(_: Controller, chunk: Buffer): void {
    if (this.location === undefined) this.receive(chunk);
  }

  onResponseEnd(): void {
    this.controller = undefined;
    try {
      if (this.location === undefined) this.finish();
      else this.follow(this.location);
    } catch (error) {
      this.onResponseError(undefined, error);
    }
  }

  onResponseError(_: Controller | undefined, error: unknown): void {
    this.controller = undefined;
    if (!this.abortReason) this.fail(requestFailed(this.target.host, error));
  }

  private follow(location: string): void {
    const from = this.target;
    if (++this.redirects > MAX_REDIRECTS) {
      throw new TriplineError("http.too-many-redirects", {
        problem: `${from.host} was still redirecting after ${MAX_REDIRECTS} redirects.`,
        fix: "Set options.followRedirects to false to see where it points.",
      });
    }
    const to = parseTarget(Buffer.from(location, "latin1").toString(), from.origin + from.path);
    const sameOrigin = to.origin === from.origin;
    this.target = sameOrigin ? { ...to, authorization: to.authorization ?? from.authorization } : to;
    this.request = redirected(this.request, this.code, sameOrigin);
    this.send();
  }
}
