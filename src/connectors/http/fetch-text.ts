import type { Host } from "../../plugin/ports.ts";
import { createHttpClient } from "./client.ts";
import type { HttpReply, HttpRequest } from "./message.ts";

/** One request under a signal that may long outlive it, as a trigger's does, and so must not hold on to the reply. */
export async function fetchText(host: Host, request: HttpRequest, signal: AbortSignal): Promise<HttpReply<string>> {
  signal.throwIfAborted();
  let abort = (): void => {};
  try {
    return await host.shared(createHttpClient).text(request, (listener) => {
      abort = () => listener(signal.reason);
      signal.addEventListener("abort", abort);
    });
  } finally {
    signal.removeEventListener("abort", abort);
  }
}
