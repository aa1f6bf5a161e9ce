import { describeReply } from "../../connectors/http/errors.ts";
import type { HttpReply, HttpRequest } from "../../connectors/http/message.ts";
import type { RequestConfig } from "../../connectors/http/request-fields.ts";
import { toJson } from "../../model/json.ts";
import type { StepContext } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";

const CREDENTIAL_HEADER = /authorization|cookie|token|secret|key/i;

export function isAccepted(code: number, options: RequestConfig["options"]): boolean {
  return code < 400 || options?.allowFailed === true || options?.allowedResponseCodes?.includes(code) === true;
}

export function badStatus({ host, code, headers, body }: HttpReply<string>): TaskError {
  return new TaskError("http.bad-status", {
    problem: describeReply(host, code, body),
    outputs: { code, headers, body },
  });
}

/** Writes the parts that `options.logs` asks for. Streamed bodies are left out. */
export function logExchange(
  { config, log }: StepContext<RequestConfig>,
  request: HttpRequest,
  reply: HttpReply<unknown>,
): void {
  const parts = {
    REQUEST_HEADERS: withoutCredentials(request.headers),
    REQUEST_BODY: request.body,
    RESPONSE_HEADERS: withoutCredentials(reply.headers),
    RESPONSE_BODY: reply.body,
  };
  for (const name of config.options?.logs ?? []) {
    if (typeof parts[name] === "string") log("DEBUG", `${name}: ${parts[name]}`);
  }
}

function withoutCredentials(headers: Record<string, string | string[]> = {}): string {
  const shown = Object.entries(headers).map(([name, value]) => [name, CREDENTIAL_HEADER.test(name) ? "******" : value]);
  return toJson(Object.fromEntries(shown));
}
