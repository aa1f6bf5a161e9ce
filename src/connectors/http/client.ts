import type { Dispatcher } from "undici";
import type { Limits } from "../../model/limits.ts";
import { createDispatcher, dispatcherKey } from "./dispatchers.ts";
import type { HttpOptions, HttpReply, HttpRequest, OnAbort } from "./message.ts";
import { StreamExchange } from "./stream-exchange.ts";
import { parseTarget, type Target } from "./target.ts";
import { TextExchange } from "./text-exchange.ts";

const MAX_CACHED_TARGETS = 256;
const MAX_DISPATCHERS = 256;

/** For `host.shared`. */
export function createHttpClient({ settings }: { settings: Limits }): HttpClient {
  return new HttpClient(settings.maxValueSize);
}

/** Any status is a reply. Only a request that gets none, or an unreadable one, is an error. */
export class HttpClient implements AsyncDisposable {
  private readonly dispatchers = new Map<string, Dispatcher>();
  private readonly targets = new Map<string, Target>();

  constructor(private readonly maxTextBytes: number) {}

  text(request: HttpRequest, onAbort?: OnAbort): Promise<HttpReply<string>> {
    return new Promise((resolve, reject) => {
      const dispatcher = this.dispatcher(request.options);
      const exchange = new TextExchange(dispatcher, request, this.target(request.url), resolve, reject);
      exchange.maxBytes = this.maxTextBytes;
      onAbort?.((reason) => exchange.abort(reason));
      exchange.send();
    });
  }

  /** The body has no size limit. Begin to read it, if only to stop, or its connection stays taken. */
  stream(request: HttpRequest, onAbort?: OnAbort): Promise<HttpReply<AsyncIterable<Buffer>>> {
    return new Promise((resolve, reject) => {
      const dispatcher = this.dispatcher(request.options);
      const exchange = new StreamExchange(dispatcher, request, this.target(request.url), resolve, reject);
      onAbort?.((reason) => exchange.abort(reason));
      exchange.send();
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private target(url: string): Target {
    return cached(this.targets, url, MAX_CACHED_TARGETS, parseTarget);
  }

  /** One that is forgotten finishes its requests, and its idle connections time out. */
  private dispatcher(options: HttpOptions | undefined): Dispatcher {
    return cached(this.dispatchers, dispatcherKey(options), MAX_DISPATCHERS, () => createDispatcher(options ?? {}));
  }
}

/** Keys can come from events, so a full cache starts again. */
function cached<T>(cache: Map<string, T>, key: string, capacity: number, create: (key: string) => T): T {
  let value = cache.get(key);
  if (value === undefined) {
    if (cache.size >= capacity) cache.clear();
    value = create(key);
    cache.set(key, value);
  }
  return value;
}
