import { z } from "zod";
import type { Place } from "../../model/template.ts";
import { type Data, isData } from "../../model/value.ts";
import type { CheckContext } from "../../plugin/definition.ts";
import { duration, placed } from "../../plugin/fields.ts";
import { headerValue } from "./headers.ts";

const auth = z.strictObject({
  type: z.enum(["BASIC", "BEARER"]).describe("BASIC takes `username` and `password`; BEARER takes `token`."),
  username: z.string().optional().describe("For BASIC."),
  password: z.string().optional().describe("For BASIC."),
  token: placed("header", z.string()).optional().describe("For BEARER."),
});

const proxy = z.strictObject({
  type: z.enum(["HTTP", "DIRECT"]).default("HTTP").describe("DIRECT uses no proxy."),
  address: z.string().optional().describe("The proxy's host name or URL."),
  port: z.int().min(1).max(65_535).optional().describe("The proxy's port."),
  username: z.string().optional().describe("For a proxy that asks for a password."),
  password: z.string().optional().describe("For a proxy that asks for a password."),
});

const timeout = z.strictObject({
  connectTimeout: duration().optional().describe("Longest wait for a connection. PT10S by default."),
  readIdleTimeout: duration().optional().describe("Longest silence from the server. PT5M by default."),
});

const ssl = z.strictObject({
  insecureTrustAllCertificates: z.boolean().default(false).describe("Accepts any certificate, a forged one too."),
});

export const httpOptions = z.strictObject({
  allowFailed: z.boolean().default(false).describe("Lets a status of 400 or more succeed."),
  allowedResponseCodes: z.array(z.int()).optional().describe("Statuses of 400 or more that succeed."),
  followRedirects: z.boolean().default(true).describe("Follows up to 20 redirects."),
  auth: auth.optional().describe("Credentials for the Authorization header."),
  timeout: timeout.optional().describe("Limits on waiting. The task's own `timeout` limits the whole request."),
  ssl: ssl.optional().describe("How the server's certificate is checked."),
  proxy: proxy.optional().describe("An HTTP proxy to go through."),
  defaultCharset: z.string().optional().describe("For a reply that names no charset. UTF-8 by default."),
  logs: z
    .array(z.enum(["REQUEST_HEADERS", "REQUEST_BODY", "RESPONSE_HEADERS", "RESPONSE_BODY"]))
    .optional()
    .describe("What to write to the task's log, at DEBUG."),
});

const oneOrMany = z.union([z.string(), z.array(z.string())]);

const namedFile = z.strictObject({
  name: z.string().describe("The file name that the server sees."),
  content: z.string().describe("A `kestra://` URI, or the file's text."),
});

export const requestFields = z.strictObject({
  uri: placed("url", z.string()).describe("The URL to call."),
  method: z.string().toUpperCase().default("GET").describe("The HTTP method."),
  headers: placed("header", z.record(z.string(), oneOrMany), "header").optional().describe("Request headers."),
  params: z.record(z.string(), oneOrMany).optional().describe("Added to the URL's query. A list repeats the name."),
  body: placed(bodyPlace, z.string()).optional().describe("The request body, as text."),
  contentType: placed("header", z.string()).default("application/json").describe("The type of the body."),
  formData: z
    .record(z.string(), z.union([oneOrMany, namedFile]))
    .optional()
    .describe("Form fields, sent in place of `body`. With `contentType: multipart/form-data` a value may be a file."),
  options: httpOptions.optional().describe("Credentials, timeouts, redirects, TLS and proxy."),
});

export type RequestConfig = z.output<typeof requestFields>;

export const replyFields = {
  code: z.int().describe("The status code."),
  headers: z.record(z.string(), z.array(z.string())).describe("Each header's values, by its name in lower case."),
};

export function checkRequest({ config, report }: CheckContext<RequestConfig>): void {
  if (config.uri === undefined || /^\s*https?:\/\//i.test(config.uri)) return;
  report({
    code: "http.bad-url",
    path: ["uri"],
    problem: "This is not an HTTP or HTTPS URL.",
    fix: "Write it like https://example.com/path.",
  });
}

const TEMPLATE_TAG = /\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}/gs;
const XML_OUTLINE = /^\s*<[?!a-z][\s\S]*>\s*$/i;
const JSON_OPENING = /^\s*(\{|\[[\s\S]*\]\s*$)/;

/** Whether the text around the expressions has the outline of a JSON object or list. `[{{ level }}] text` does not. */
export function looksLikeJson(template: unknown): boolean {
  return typeof template !== "string" || JSON_OPENING.test(template.replace(TEMPLATE_TAG, ""));
}

function bodyPlace({ headers, contentType, body }: Data): Place {
  const declared = (isData(headers) && headerValue(headers, "content-type")) || contentType;
  // JSON is the default type, but people who leave it out also send plain text.
  if (typeof declared !== "string" || declared.includes("{{")) return apparentPlace(body);
  if (/x-www-form-urlencoded/i.test(declared)) return "form";
  if (/json/i.test(declared)) return "json";
  if (/\/(x?html|svg)\b/i.test(declared)) return "html";
  return /[/+]xml\b/i.test(declared) ? "xml" : "text";
}

function apparentPlace(body: unknown): Place {
  if (looksLikeJson(body)) return "json";
  return XML_OUTLINE.test(String(body).replace(TEMPLATE_TAG, "")) ? "xml" : "text";
}
