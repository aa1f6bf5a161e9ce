import { isUtf8 } from "node:buffer";
import type { Data } from "../../model/value.ts";
import type { PushRequest } from "../../plugin/push.ts";
import type { PushContext, SourceEvent } from "../../plugin/trigger.ts";
import { fieldLists, inflate, isForm, isMultipart, parseBody, readMultipart, refusePastLimits } from "./body.ts";
import type { WebhookConfig } from "./webhook.ts";

const CREDENTIAL_HEADER = /authorization|cookie|token$|secret|password|api-?key|sas-key|-auth$|functions-key/;
const CREDENTIAL_PARAMETER = /^(access_token|api_?key|client_secret|password)$/i;
const REDACTED = ["[redacted]"];

const utf8 = new TextDecoder();

/** All of a request but its body. */
export function envelopeOf({ headers, query }: PushRequest): Data {
  return { headers: redact(headers, CREDENTIAL_HEADER), parameters: redact(query, CREDENTIAL_PARAMETER) };
}

/** "" when the body is not compressed. */
export function encodingOf({ headers }: PushRequest): string {
  return headers["content-encoding"]?.[0]?.toLowerCase().replace(/^(x-|identity$|utf-?8$)/, "") ?? "";
}

export async function readEvent(context: PushContext<WebhookConfig>, sent: Buffer): Promise<SourceEvent> {
  const { request, config, files, host } = context;
  const { maxBodySize, maxJsonDepth } = host.settings;
  const isGzip = encodingOf(request) === "gzip" && sent.length > 0;
  const bytes = isGzip ? await inflate(sent, Math.min(maxBodySize, config.maxBodySize ?? maxBodySize), request) : sent;
  const data = envelopeOf(request);
  const event: SourceEvent = { identity: request.headers["idempotency-key"]?.[0] || undefined, data };

  const contentType = request.headers["content-type"]?.[0];
  if (config.fetchType === "FETCH" && isMultipart(contentType)) {
    event.id = files.newEventId();
    Object.assign(data, await readMultipart(bytes, contentType, files, event.id));
    return event;
  }
  if (config.fetchType === "FETCH") {
    const rawBody = utf8.decode(bytes);
    // A short text can be past no limit.
    if (rawBody.length > 2 * maxJsonDepth) refusePastLimits(rawBody, contentType, maxJsonDepth);
    data.rawBody = rawBody;
  }
  // Text cannot hold every sequence of bytes, and nothing that was acknowledged may be lost.
  if (config.fetchType === "STORE" || !isUtf8(bytes)) {
    event.id = files.newEventId();
    data.uri = (await files.write(event.id, "body", bytes)).uri;
  }
  return event;
}

export function webhookVariables(data: Data): Data {
  const body = typeof data.rawBody === "string" ? parseBody(data.rawBody) : null;
  // Curl calls any body a form, JSON too.
  const isFormText = typeof body === "string" && isForm((data.headers as PushRequest["headers"])["content-type"]?.[0]);
  return isFormText ? { body, formFields: fieldLists(new URLSearchParams(body)), ...data } : { body, ...data };
}

function redact(values: Record<string, string[]>, credential: RegExp): Record<string, string[]> {
  let redacted = values;
  for (const name in values) if (credential.test(name)) redacted = { ...redacted, [name]: REDACTED };
  return redacted;
}
