import type { KnownSystemEventTypes, SubscriptionValidationEventData } from "@azure/eventgrid";
import { toJson } from "../../model/json.ts";
import { type Data, isData, type Value } from "../../model/value.ts";
import type { PushReply, PushRequest } from "../../plugin/push.ts";

const VALIDATION: KnownSystemEventTypes = "Microsoft.EventGrid.SubscriptionValidationEvent";

/** An event in either schema, with the attributes that the two share under one name. */
export interface GridEvent {
  id: string;
  source: string;
  type: string;
  subject: string;
  /** As delivered. */
  content: Data;
}

export interface BadEvent {
  problem: string;
  content: Value;
}

/** One event or an array of them. Each is judged alone, so that one odd event does not sink its batch. */
export function eventsIn(document: Value): (GridEvent | BadEvent)[] {
  return (Array.isArray(document) ? document : [document]).map(readEvent);
}

function readEvent(content: Value): GridEvent | BadEvent {
  if (!isData(content)) return { problem: "The event is not a JSON object.", content };
  const isCloudEvent = "specversion" in content;
  const required = isCloudEvent ? ["id", "source", "type"] : ["id", "eventType"];
  const text = (name: string): string => (typeof content[name] === "string" ? content[name] : "");
  const missing = required.filter((name) => text(name) === "");
  if (missing.length > 0) return { problem: `The event has no text in ${missing.join(", ")}.`, content };
  return {
    id: text("id"),
    source: text(isCloudEvent ? "source" : "topic"),
    type: text(isCloudEvent ? "type" : "eventType"),
    subject: text("subject"),
    content,
  };
}

/** Consents to a new subscription. The caller has shown the trigger's key, which is all the proof there is. */
export function handshake({ method, headers }: PushRequest, document: Value | undefined): PushReply | undefined {
  if (method === "OPTIONS") {
    const [origin] = headers["webhook-request-origin"] ?? [];
    const consent = origin && { "webhook-allowed-origin": origin, "webhook-allowed-rate": "*" };
    return { status: 200, headers: { allow: "OPTIONS, POST", ...consent } };
  }
  const [first] = Array.isArray(document) ? document : [document];
  if (!isData(first) || first.eventType !== VALIDATION || !isData(first.data)) return undefined;
  const { validationCode } = first.data as Partial<SubscriptionValidationEventData>;
  return { status: 200, body: toJson({ validationResponse: validationCode }) };
}
