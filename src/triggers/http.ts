import { z } from "zod";
import { buildRequest } from "../connectors/http/build-request.ts";
import { describeReply } from "../connectors/http/errors.ts";
import { fetchText } from "../connectors/http/fetch-text.ts";
import { checkRequest, replyFields, requestFields } from "../connectors/http/request-fields.ts";
import { deferred, duration, isTruthy } from "../plugin/fields.ts";
import { defineTrigger } from "../plugin/trigger.ts";

export const httpTrigger = defineTrigger({
  type: "core.http.Trigger",
  summary: "Polls a URL, and starts the flow each time the reply meets a condition.",
  config: requestFields.extend({
    interval: duration().prefault("PT60S").describe("Time between polls."),
    responseCondition: deferred(z.string())
      .optional()
      .describe("Sees `response.statusCode`, `response.body` and `response.headers`. By default, a status below 400."),
  }),
  event: z.object({
    uri: z.string().describe("The URL that was polled."),
    ...replyFields,
    body: z.string().describe("The reply, as text."),
  }),
  examples: [
    {
      title: "Run once when an export is ready",
      config: {
        uri: "https://api.example.com/exports/latest",
        interval: "PT5M",
        responseCondition: "{{ response.statusCode == 200 and fromJson(response.body).ready }}",
        stopAfter: ["SUCCESS"],
      },
    },
  ],
  concurrent: false,
  check: checkRequest,
  pollInterval: ({ interval }) => interval,

  async poll({ config, host, signal, emit, healthy }) {
    const request = await buildRequest(config);
    const reply = await fetchText(host, request, signal);
    const { code, headers, body } = reply;

    const holds = config.responseCondition
      ? isTruthy(await config.responseCondition({ response: { statusCode: code, headers, body } }))
      : code < 400;
    if (holds) await emit([{ data: { uri: request.url, code, headers, body } }]);
    else if (code >= 400) healthy({ warning: describeReply(reply.host, code, body) });
  },
});
