import { createGunzip } from "node:zlib";
import { parseJson } from "../../model/json.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { Data, Value } from "../../model/value.ts";
import type { EventFiles } from "../../plugin/ports.ts";
import type { PushRequest } from "../../plugin/push.ts";

const MOST_FILES = 100;
const MOST_FIELDS = 100_000;

/** The parsed value if the text is a JSON object or array, whatever its content type says. */
export function parseBody(text: string, maxDepth?: number): Value {
  if (!/^\s*[{[]/.test(text)) return text === "" ? null : text;
  try {
    return parseJson(text, maxDepth);
  } catch (error) {
    if (error instanceof SyntaxError) return text;
    throw error;
  }
}

/** Throws for a body that could not be parsed when its execution runs. */
export function refusePastLimits(text: string, contentType: string | undefined, maxJsonDepth: number): void {
  const isFormText = typeof parseBody(text, maxJsonDepth) === "string" && isForm(contentType);
  if (!isFormText || text.split("&", MOST_FIELDS + 1).length <= MOST_FIELDS) return;
  throw new TriplineError("webhook.too-many-fields", {
    kind: "too-large",
    problem: `The body is marked as a form, and has more than ${MOST_FIELDS} fields.`,
    fix: "Send several requests or, if it is no form, another Content-Type.",
  });
}

export function isForm(contentType: string | undefined): boolean {
  return /^application\/x-www-form-urlencoded/i.test(contentType ?? "");
}

export function isMultipart(contentType: string | undefined): contentType is string {
  return /^multipart\/form-data/i.test(contentType ?? "");
}

export function fieldLists(fields: Iterable<[name: string, value: string]>): Record<string, string[]> {
  const lists = new Map<string, string[]>();
  for (const [name, value] of fields) if (!lists.get(name)?.push(value)) lists.set(name, [value]);
  return Object.fromEntries(lists);
}

/** Stops at `maxBytes` or when `hold` refuses, so neither one small request nor many can fill the memory. */
export async function inflate(bytes: Buffer, maxBytes: number, { hold }: PushRequest): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of createGunzip().end(bytes)) {
      size += chunk.length;
      if (size > maxBytes) throw inflatesTooFar(maxBytes);
      hold(chunk.length);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (cause) {
    if (cause instanceof TriplineError) throw cause;
    const problem = `The body is marked as gzip, but does not inflate: ${describeError(cause)}.`;
    throw new TriplineError("webhook.bad-gzip", { problem, fix: "Compress it, or drop Content-Encoding.", cause });
  }
}

function inflatesTooFar(maxBytes: number): TriplineError {
  return new TriplineError("webhook.too-large", {
    kind: "too-large",
    problem: `The body is more than ${maxBytes} bytes once it is inflated.`,
    fix: "Send less, or raise the trigger's maxBodySize and --max-body-size.",
  });
}

/** Stores the files of a multipart body with the event, and gives `parts` and `formFields`. */
export async function readMultipart(
  bytes: Buffer,
  contentType: string,
  files: EventFiles,
  eventId: string,
): Promise<Data> {
  const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData().catch((cause) => {
    const problem = "The body is marked as multipart/form-data, but its parts cannot be read.";
    const fix = "Let the HTTP client write Content-Type, so that it names the right boundary.";
    throw new TriplineError("webhook.bad-multipart", { problem, fix, cause });
  });
  const fields: [string, string][] = [];
  const uploads: [string, File][] = [];
  for (const [name, value] of form) {
    if (typeof value === "string") fields.push([name, value]);
    else uploads.push([name, value]);
  }
  if (uploads.length > MOST_FILES) {
    const problem = `The body holds ${uploads.length} files, and one request may hold ${MOST_FILES}.`;
    throw new TriplineError("webhook.too-many-files", { kind: "too-large", problem, fix: "Send several requests." });
  }

  const parts: Data[] = [];
  for (const [index, [name, upload]] of uploads.entries()) {
    // The sender's name is data. The stored name keeps only what is safe anywhere, and the extension.
    const path = `parts/${index}-${upload.name.replace(/[^\w.-]+/g, "_").slice(-100)}`;
    const { uri, size } = await files.write(eventId, path, new Uint8Array(await upload.arrayBuffer()));
    parts.push({ name, filename: upload.name, contentType: upload.type, size, uri });
  }
  return { parts, formFields: fieldLists(fields) };
}
