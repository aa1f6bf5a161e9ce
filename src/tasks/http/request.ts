import { z } from "zod";
import { buildRequest } from "../../connectors/http/build-request.ts";
import { createHttpClient } from "../../connectors/http/client.ts";
import { checkRequest, replyFields, requestFields } from "../../connectors/http/request-fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { badStatus, isAccepted, logExchange } from "./reply.ts";

export const httpRequest = defineTask({
  type: "core.http.Request",
  summary: "Sends an HTTP request and gives the reply as text.",
  config: requestFields.extend({
    encryptBody: z
      .literal(false, "Tripline does not encrypt outputs. Remove encryptBody.")
      .optional()
      .describe("Only false is supported."),
  }),
  output: z.object({
    uri: z.string().describe("The URL that was asked for."),
    ...replyFields,
    body: z.string().describe("The reply, as text. Read JSON with `fromJson`."),
  }),
  examples: [
    {
      title: "Post an event's fields as JSON",
      config: {
        uri: "https://api.example.com/orders",
        method: "POST",
        headers: { "Idempotency-Key": "{{ taskrun.id }}" },
        body: '{"customer": "{{ trigger.body.name }}", "total": {{ trigger.body.total }}}',
        options: { auth: { type: "BEARER", token: "{{ secret('API_TOKEN') }}" } },
      },
    },
  ],
  check: checkRequest,

  async run(context) {
    const { config, host } = context;
    const built = buildRequest(config, context);
    const request = built instanceof Promise ? await built : built;
    const reply = await host.shared(createHttpClient).text(request, context.onAbort);
    if (config.options?.logs) logExchange(context, request, reply);
    if (!isAccepted(reply.code, config.options)) throw badStatus(reply);
    return { uri: request.url, code: reply.code, headers: reply.headers, body: reply.body };
  },
});
