import { posix } from "node:path";
import { Readable } from "node:stream";
import { parseFileUri } from "../../model/file-uri.ts";
import { TriplineError } from "../../model/problem.ts";
import type { MaybePromise } from "../../model/value.ts";
import type { TaskFiles } from "../../plugin/ports.ts";
import { headerValue } from "./headers.ts";
import type { HttpRequest } from "./message.ts";
import { type FilePart, multipartBody } from "./multipart.ts";
import type { RequestConfig } from "./request-fields.ts";
import { basicAuth } from "./target.ts";

type Form = NonNullable<RequestConfig["formData"]>;
type FormValue = Exclude<Form[string], string[]>;

/** A trigger has no `files`, so it can only upload text. */
export function buildRequest(config: RequestConfig, context?: { files: TaskFiles }): MaybePromise<HttpRequest> {
  const { uri, params, method, contentType, body, formData, options } = config;
  const url = params ? withQuery(uri, params) : uri;
  const request: HttpRequest = { url, method, headers: headersOf(config), contentType, body, options };
  return formData ? withForm(request, formData, context?.files) : request;
}

function headersOf({ headers, options }: RequestConfig): HttpRequest["headers"] {
  const auth = options?.auth;
  if (!headers && !auth) return undefined;

  const joined: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers ?? {})) {
    joined[name] = typeof value === "string" ? value : value.join(", ");
  }
  if (auth && !headerValue(joined, "authorization")) {
    const { type, username = "", password, token = "" } = auth;
    joined.authorization = type === "BASIC" ? basicAuth(username, password) : `Bearer ${token}`;
  }
  return joined;
}

function withQuery(uri: string, params: Form): string {
  const [address = ""] = uri.trim().split("#");
  const query = urlEncoded(params);
  return query ? `${address}${address.includes("?") ? "&" : "?"}${query}` : address;
}

async function withForm(request: HttpRequest, form: Form, files: TaskFiles | undefined): Promise<HttpRequest> {
  const contentType = headerValue(request.headers, "content-type") ?? request.contentType ?? "";
  if (!/^multipart\/form-data/i.test(contentType)) {
    return { ...request, contentType: "application/x-www-form-urlencoded", body: urlEncoded(form) };
  }
  const parts: [string, string | FilePart][] = [];
  for (const [name, value] of fieldsOf(form)) parts.push([name, await partOf(value, files)]);
  return { ...request, body: multipartBody(parts) };
}

function fieldsOf(form: Form): [string, FormValue][] {
  return Object.entries(form).flatMap(([name, values]) =>
    [values].flat().map((value): [string, FormValue] => [name, value]),
  );
}

function urlEncoded(form: Form): string {
  const query = new URLSearchParams();
  for (const [name, value] of fieldsOf(form)) {
    if (typeof value !== "string") {
      throw new TriplineError("http.file-in-form", {
        problem: `The form field "${name}" is a file, which a URL-encoded form cannot hold.`,
        fix: "Set contentType to multipart/form-data.",
      });
    }
    query.append(name, value);
  }
  return query.toString();
}

async function partOf(value: FormValue, files: TaskFiles | undefined): Promise<string | FilePart> {
  const { name, content } = typeof value === "string" ? { name: undefined, content: value } : value;
  const stored = parseFileUri(content.trim());
  if (stored && files) {
    const uri = content.trim();
    return { fileName: name ?? posix.basename(stored.path), size: await files.size(uri), open: () => files.read(uri) };
  }
  if (name === undefined) return content;
  const bytes = Buffer.from(content);
  return { fileName: name, size: bytes.length, open: async () => Readable.from(bytes) };
}
