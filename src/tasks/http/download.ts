import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { buildRequest } from "../../connectors/http/build-request.ts";
import { createHttpClient } from "../../connectors/http/client.ts";
import type { ReplyHeaders } from "../../connectors/http/message.ts";
import { checkRequest, replyFields, requestFields } from "../../connectors/http/request-fields.ts";
import { placed } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { badStatus, isAccepted, logExchange } from "./reply.ts";

const ERROR_BODY_BYTES = 64 * 1024;
const ATTACHMENT_NAME = /filename\s*=\s*(?:"([^"]*)"|([^;\s]+))/i;
const ENCODED_ATTACHMENT_NAME = /filename\*\s*=\s*utf-8'[^']*'([^;\s]+)/i;
const MAX_NAME_BYTES = 200;

export const httpDownload = defineTask({
  type: "core.http.Download",
  summary: "Streams the reply to an HTTP request into a stored file.",
  config: requestFields.extend({
    failOnEmptyResponse: z.boolean().default(true).describe("Fails when the reply has no bytes."),
    saveAs: placed("file-name", z.string().min(1))
      .optional()
      .describe("The stored file's name. By default the one that the server suggests, or the URL's last segment."),
  }),
  output: z.object({
    uri: z.string().describe("The stored file."),
    length: z.int().describe("Its size in bytes."),
    ...replyFields,
  }),
  examples: [{ title: "Fetch a CSV file", config: { uri: "https://example.com/exports/orders.csv" } }],
  check: checkRequest,

  async run(context) {
    const { config, host, files } = context;
    const request = await buildRequest(config, context);
    const reply = await host.shared(createHttpClient).stream(request, context.onAbort);
    const { code, headers } = reply;
    logExchange(context, request, reply);
    if (!isAccepted(code, config.options)) throw badStatus({ ...reply, body: await beginningOf(reply.body) });

    const { uri, size } = await files.write(config.saveAs ?? suggestedName(request.url, headers), reply.body);
    if (size === 0 && config.failOnEmptyResponse && code < 400) {
      throw new TaskError("http.empty-reply", {
        problem: `${reply.host} answered ${code} with an empty body.`,
        fix: "Set failOnEmptyResponse to false if that is expected.",
        outputs: { code, headers, length: 0 },
      });
    }
    return { uri, length: size, code, headers };
  },
});

async function beginningOf(body: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= ERROR_BODY_BYTES) break;
  }
  return bytes.toString();
}

function suggestedName(url: string, headers: ReplyHeaders): string {
  const disposition = headers["content-disposition"]?.[0] ?? "";
  const [, encoded] = ENCODED_ATTACHMENT_NAME.exec(disposition) ?? [];
  const [, quoted, bare] = ATTACHMENT_NAME.exec(disposition) ?? [];
  const suggested = percentDecode(encoded ?? quoted ?? bare ?? new URL(url).pathname);
  // The server chooses a name, never a folder.
  const name = posix.basename(suggested.replaceAll("\\", "/")).replace(/\p{Cc}/gu, "");
  return /^\.*$/.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES ? "download" : name;
}
