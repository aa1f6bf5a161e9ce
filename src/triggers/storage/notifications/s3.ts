import { z } from "zod";
import { decodeS3Key } from "../../../connectors/object-store/s3-objects.ts";
import { isData, type Value } from "../../../model/value.ts";
import { readDocument } from "../../event-grid/document.ts";
import { type Aside, aside, type Notice, type NotificationFormat } from "./notice.ts";

const target = z.object({
  bucket: z.object({ name: z.string() }),
  object: z.object({ key: z.string().min(1) }),
});
const record = z.object({ eventName: z.string(), s3: target });
const eventBridgeEvent = z.object({ "detail-type": z.string(), detail: target });

/** S3's own records, also as MinIO sends them, inside an SNS envelope, or by way of EventBridge. */
export const s3Notifications: NotificationFormat = {
  // MinIO probes its target before it saves it.
  handshake: ({ method }) => (method === "HEAD" ? { status: 200 } : undefined),
  read,
};

function read(document: Value, maxDepth: number): (Notice | Aside)[] {
  if (isData(document)) {
    const { Records, Type, Message, Event, SubscribeURL } = document;
    if (Array.isArray(Records)) return Records.map(readRecord);
    if ("detail-type" in document) return readEventBridge(document);
    if (Type === "Notification" && typeof Message === "string")
      return read(readDocument(Message, maxDepth) ?? Message, maxDepth);
    if (Event === "s3:TestEvent")
      return [aside("FILTERED", "It is the test message that S3 sends to a new target.", document)];
    // The URL comes from the caller, so a person opens it and the service does not.
    if (SubscribeURL)
      return [aside("FILTERED", "SNS asks for consent. Open the event's SubscribeURL to give it.", document)];
  }
  return [aside("INVALID", "It is not a notification from S3, SNS, EventBridge or MinIO.", document)];
}

function readRecord(content: Value): Notice | Aside {
  const { data } = record.safeParse(content);
  if (!data) return aside("INVALID", "The record lacks eventName, s3.bucket.name or s3.object.key.", content);
  const key = decoded(data.s3.object.key);
  if (key === undefined) return aside("INVALID", "The record's key is not form-encoded.", content);
  return notice(data.eventName, data.s3.bucket.name, key, content);
}

function readEventBridge(content: Value): (Notice | Aside)[] {
  const { data } = eventBridgeEvent.safeParse(content);
  if (!data) return [aside("INVALID", "The event lacks detail.bucket.name or detail.object.key.", content)];
  const { bucket, object } = data.detail;
  const asWritten = notice(data["detail-type"], bucket.name, object.key, content);
  // AWS does not say whether it encodes this key. A look at both spellings is right either way.
  const key = decoded(object.key) ?? object.key;
  if (asWritten.kind === "aside" || key === object.key) return [asWritten];
  return [asWritten, { ...asWritten, key }].map((spelling) => ({ ...spelling, isGuess: true }));
}

function notice(eventName: string, bucket: string, key: string, content: Value): Notice | Aside {
  if (/Object ?Created/.test(eventName)) return { kind: "written", bucket, key };
  if (/ObjectRemoved|Object Deleted|LifecycleExpiration/.test(eventName)) return { kind: "removed", bucket, key };
  return aside("FILTERED", `${eventName} neither writes nor removes an object.`, content, `s3://${bucket}/${key}`);
}

function decoded(key: string): string | undefined {
  try {
    return decodeS3Key(key);
  } catch {
    return undefined;
  }
}
