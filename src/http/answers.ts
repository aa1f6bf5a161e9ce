import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { toJson } from "../model/json.ts";
import type { Context, Download, Operation } from "../operations/operation.ts";
import { type Exchange, PRIVATE, toResponse } from "./exchange.ts";
import { errorReply } from "./reply.ts";

/** Proxies close a connection that stays silent. */
const HEARTBEAT_MS = 15_000;

export async function answer(
  operation: Operation,
  output: unknown,
  context: Context,
  { env }: Exchange,
): Promise<Response> {
  if (operation.answer === "events") await sendEvents(output as AsyncIterable<unknown>, context, env.outgoing);
  else if (operation.answer === "file") await sendFile(output as Download, env.outgoing);
  else if (output === undefined) return toResponse({ status: operation.status ?? 204 });
  else return toResponse({ status: operation.status ?? 200, body: toJson(output) });
  return RESPONSE_ALREADY_SENT;
}

async function sendEvents(
  events: AsyncIterable<unknown>,
  { service, signal }: Context,
  response: ServerResponse,
): Promise<void> {
  let heartbeat: NodeJS.Timeout | undefined;
  try {
    for await (const event of events) {
      if (!heartbeat) {
        response.writeHead(200, { ...PRIVATE, "content-type": "text/event-stream", "x-accel-buffering": "no" });
        heartbeat = setInterval(() => response.write(":\n\n"), HEARTBEAT_MS);
      }
      if (!response.write(`data: ${toJson(event)}\n\n`)) await once(response, "drain", { signal });
    }
  } catch (error) {
    if (!heartbeat) throw error;
    if (!signal.aborted) response.write(`event: failure\ndata: ${errorReply(error, service).body}\n\n`);
  } finally {
    clearInterval(heartbeat);
  }
  response.end();
}

async function sendFile({ name, size, body }: Download, response: ServerResponse): Promise<void> {
  const encodedName = encodeURIComponent(name.toWellFormed()).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  response.writeHead(200, {
    ...PRIVATE,
    "content-type": "application/octet-stream",
    "content-disposition": `attachment; filename="${name.replace(/[^\w.-]/g, "_")}"; filename*=UTF-8''${encodedName}`,
    "content-length": size,
  });
  // A failure closes the connection short of the promised length, which is how HTTP says it.
  await pipeline(body, response).catch(() => undefined);
}
