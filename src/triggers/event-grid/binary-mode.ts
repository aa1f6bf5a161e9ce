import { isUtf8 } from "node:buffer";
import type { Data, Value } from "../../model/value.ts";
import type { PushRequest } from "../../plugin/push.ts";

const ATTRIBUTE = "ce-";

/** In binary mode a CloudEvent's attributes are headers and the body is its data. This gives its structured form. */
export function binaryCloudEvent(
  { headers }: PushRequest,
  body: Buffer,
  document: Value | undefined,
): Data | undefined {
  const [contentType] = headers["content-type"] ?? [];
  if (!headers["ce-specversion"] || /^application\/cloudevents/i.test(contentType ?? "")) return undefined;

  const attributes = Object.entries(headers)
    .filter(([name]) => name.startsWith(ATTRIBUTE))
    .map(([name, [value = ""]]) => [name.slice(ATTRIBUTE.length), decodeAttribute(value)]);
  const event: Data = { ...Object.fromEntries(attributes), datacontenttype: contentType };
  if (body.length === 0) return event;
  if (document !== undefined && /json/i.test(contentType ?? "json")) return { ...event, data: document };
  return isUtf8(body) ? { ...event, data: body.toString() } : { ...event, data_base64: body.toString("base64") };
}

/** Null for a value that cannot be decoded, which makes its event invalid. */
function decodeAttribute(value: string): string | null {
  const unquoted = /^"(.*)"$/s.exec(value)?.[1]?.replace(/\\(.)/gs, "$1") ?? value;
  try {
    return decodeURIComponent(unquoted);
  } catch {
    return null;
  }
}
