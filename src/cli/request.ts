// Node's own HTTP client, because loading `fetch` would take nearly half of a command's time.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";

const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 300_000;

export interface Content {
  type: string;
  /** Not a string, whose encoding Node would use for the headers too. */
  body: Buffer | Readable;
}

export function formContent(form: FormData): Content {
  const { headers, body } = new Response(form);
  return { type: headers.get("content-type") ?? "", body: Readable.from(body ?? []) };
}

export async function sendRequest(
  method: string,
  url: URL,
  headers: Record<string, string>,
  content: Content | undefined,
): Promise<IncomingMessage> {
  const client = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const request = client.request(url, { method, headers: inUtf8(headers), timeout: CONNECT_TIMEOUT_MS });
  // This one takes over once it is connected.
  request.setTimeout(SILENCE_TIMEOUT_MS, () => request.destroy(new Error("it timed out")));
  // Once the answer has begun, its reader hears of a failure.
  request.on("error", () => undefined);
  if (content) request.setHeader("content-type", content.type);
  if (content?.body instanceof Readable) content.body.on("error", (error) => request.destroy(error)).pipe(request);
  else request.end(content?.body);
  const [response] = await once(request, "response");
  return response;
}

/** Node writes each character of a header as one byte. */
function inUtf8(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => [name, Buffer.from(value).toString("latin1")]);
  return Object.fromEntries(entries);
}
