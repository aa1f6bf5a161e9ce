import { isUtf8 } from "node:buffer";
import { parseJson } from "../../model/json.ts";
import type { Data, Value } from "../../model/value.ts";
import type { PushContext, SourceEvent } from "../../plugin/trigger.ts";
import type { WebhookConfig } from "./webhook.ts";

const CREDENTIAL_HEADER = /authorization|cookie|token$|secret|password|api-?key|sas-key|-auth$|functions-key/;
const CREDENTIAL_PARAMETER = /^(access_token|api_?key|client_secret|password)$/i;
const REDACTED = ["[redacted]"];

const utf8 = new TextDecoder();

export async function readEvent({ request, config, files, host }: PushContext<WebhookConfig>): Promise<SourceEvent> {
  const bytes = await request.body(config.maxBodySize);
  const data: Data = {
    headers: redact(request.headers, CREDENTIAL_HEADER),
    parameters: redact(request.query, CREDENTIAL_PARAMETER),
  };
  const event: SourceEvent = { identity: request.headers["idempotency-key"]?.[0] || undefined, data };

  if (config.fetchType === "FETCH") {
    const rawBody = utf8.decode(bytes);
    // Refuses JSON that is nested too deep, which a short text cannot be.
    if (rawBody.length > 2 * host.settings.maxJsonDepth) parseBody(rawBody, host.settings.maxJsonDepth);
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
  return { body: typeof data.rawBody === "string" ? parseBody(data.rawBody) : null, ...data };
}

function parseBody(text: string, maxDepth?: number): Value {
  if (!/^\s*[{[]/.test(text)) return text === "" ? null : text;
  try {
    return parseJson(text, maxDepth);
  } catch (error) {
    if (error instanceof SyntaxError) return text;
    throw error;
  }
}

function redact(values: Record<string, string[]>, credential: RegExp): Record<string, string[]> {
  let redacted = values;
  for (const name in values) if (credential.test(name)) redacted = { ...redacted, [name]: REDACTED };
  return redacted;
}
