import type { Value } from "../../model/value.ts";
import type { PushReply } from "../../plugin/push.ts";
import type { PushContext, SourceEvent } from "../../plugin/trigger.ts";
import { isForm, parseBody } from "./body.ts";
import { envelopeOf, readEvent } from "./request.ts";
import type { HeaderReader } from "./schemes.ts";
import { findFault, type Signature, schemeOf, secretsOf } from "./signature.ts";
import type { WebhookConfig } from "./webhook.ts";

const HANDSHAKE = { outcome: "FILTERED", reason: "It only tested the endpoint, and was answered." } as const;

export interface Reception {
  event: SourceEvent;
  /** Set when the request starts nothing. */
  reply?: PushReply;
}

/** Checks the signature on the bytes as they were sent, before anything is inflated, parsed or written. */
export async function readSignedEvent(
  context: PushContext<WebhookConfig>,
  signature: Signature,
  sent: Buffer,
): Promise<Reception> {
  const { request, host } = context;
  const header: HeaderReader = (name) => request.headers[name]?.[0];
  const unread = (refusal: SourceEvent["refusal"]): SourceEvent => ({ data: envelopeOf(request), refusal });
  const fault = findFault(signature, header, sent, host.clock.now());

  const scheme = schemeOf(signature);
  const probeReply = scheme.probe?.(header, sent, secretsOf(signature).at(-1) ?? "");
  if (probeReply) {
    // An unsigned probe is kept no more than any stranger's request.
    return { event: unread({ ...HANDSHAKE, outcome: fault ? "REJECTED" : "FILTERED" }), reply: probeReply };
  }
  if (fault) {
    const body = JSON.stringify({ code: "webhook.bad-signature", message: `The request was rejected. ${fault}` });
    return { event: unread({ outcome: "REJECTED", reason: fault }), reply: { status: 401, body } };
  }

  const event = await readEvent(context, sent);
  const text = (): string => String(event.data.rawBody ?? sent);
  if (scheme.payloadField && isForm(header("content-type"))) {
    const payload = new URLSearchParams(text()).get(scheme.payloadField);
    if (payload !== null && !text().startsWith("{")) event.data.body = parseBody(payload, host.settings.maxJsonDepth);
  }
  let parsed = event.data.body;
  const body = (): Value => {
    parsed ??= parseBody(text());
    return parsed;
  };

  const reply = scheme.handshake?.(header, body);
  if (reply) return { event: { ...event, refusal: HANDSHAKE }, reply };
  const deliveryId = scheme.deliveryId(header, body);
  if (typeof deliveryId === "string" && deliveryId !== "") event.identity = deliveryId;
  return { event };
}
