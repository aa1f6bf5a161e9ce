// Every pushed event comes through here, so it uses Node's request and response as they are, and no framework.
import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape as decode } from "node:querystring";
import type { Service } from "../operations/service.ts";
import { Body } from "./body.ts";
import { parseQuery } from "./query.ts";
import { errorReply, send } from "./reply.ts";
import type { Room } from "./room.ts";

/** Captures the flow as `namespace/id`, the key and the query. */
export const WEBHOOK_URL = /^\/api\/v1(?:\/main)?\/executions\/webhook\/([^/?]+\/[^/?]+)\/([^/?]+)\/?(?:\?(.*))?$/;

export async function receiveWebhook(
  service: Service,
  room: Room,
  [, flow = "", key = "", query]: RegExpExecArray,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const body = new Body(room, request, response);
  try {
    const reply = await service.intake.push({
      flow,
      key: key.includes("%") ? decode(key) : key,
      request: {
        method: request.method as string,
        headers: request.headersDistinct as Record<string, string[]>,
        query: query ? parseQuery(query) : {},
        body: (maxBytes) => body.read(maxBytes),
        hold: (bytes) => body.hold(bytes),
      },
      onWait: () => body.endTurn?.(),
    });
    send(response, reply);
  } catch (error) {
    send(response, errorReply(error, service));
  } finally {
    body.release();
  }
}
