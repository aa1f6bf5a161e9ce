import { describeError } from "../../model/problem.ts";
import type { Value } from "../../model/value.ts";
import type { PushReply, PushRequest } from "../../plugin/push.ts";
import type { PushContext } from "../../plugin/trigger.ts";
import { binaryCloudEvent } from "./binary-mode.ts";
import { readDocument } from "./document.ts";

const KEPT_OF_BAD_BODY = 4096;

/**
 * Answers a handshake, or hands a delivery to `accept` and answers once it is stored.
 * Event Grid drops what gets a 400, so trouble of our own is thrown, and becomes a 503 that it tries again.
 */
export async function answerDelivery(
  { request, host, emit }: PushContext<unknown>,
  handshake: (request: PushRequest, document: Value | undefined) => PushReply | undefined,
  accept: (document: Value) => Promise<unknown>,
): Promise<PushReply> {
  const body = await request.body();
  let reason = "";
  const parsed = readDocument(body, host.settings.maxJsonDepth, (error) => {
    reason = `The body cannot be read as JSON: ${describeError(error)}`;
  });
  const reply = handshake(request, parsed);
  if (reply) return reply;
  if (request.method !== "POST") return { ...refusal(405, "Events are sent with POST."), headers: { allow: "POST" } };

  const document = binaryCloudEvent(request, body, parsed) ?? parsed;
  if (document === undefined) {
    await emit([
      { data: { body: body.toString("utf8", 0, KEPT_OF_BAD_BODY) }, refusal: { outcome: "INVALID", reason } },
    ]);
    return refusal(400, reason);
  }
  await accept(document);
  return { status: 200, body: "{}" };
}

function refusal(status: number, message: string): PushReply {
  return { status, body: JSON.stringify({ message }) };
}
