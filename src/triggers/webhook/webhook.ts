import { z } from "zod";
import { deferred, placed } from "../../plugin/fields.ts";
import { defineTrigger } from "../../plugin/trigger.ts";
import { webhookReply } from "./reply.ts";
import { readEvent, webhookVariables } from "./request.ts";

const METHODS = ["GET", "POST", "PUT"];

const config = z.strictObject({
  key: z
    .string()
    .trim()
    .min(1)
    .max(256)
    .describe("The last segment of the URL. Whoever knows it can start the flow, so make it long and random."),
  wait: z
    .boolean()
    .default(false)
    .describe("Answers only when the execution has ended, with 500 if it did not succeed."),
  returnOutputs: z.boolean().default(false).describe("With `wait`, the answer is just the flow's outputs."),
  responseCode: deferred(z.int().min(200).max(599))
    .optional()
    .describe("The status for an accepted request, 200 by default."),
  responseContentType: z
    .enum(["application/json", "text/plain"])
    .default("application/json")
    .describe("Of the answer."),
  responseBody: deferred(placed((given) => (given.responseContentType === "text/plain" ? "text" : "json"), z.string()))
    .optional()
    .describe("The answer's body. It sees `trigger`, `execution` and, with `wait`, the flow's `outputs`."),
  responseHeaders: deferred(placed("header", z.record(z.string(), z.string()), "header"))
    .optional()
    .describe("Headers to add to the answer."),
  fetchType: z
    .enum(["FETCH", "STORE"])
    .default("FETCH")
    .describe("STORE keeps the body as a file at `trigger.uri` instead of giving it as `trigger.body`."),
  maxBodySize: z.int().min(0).optional().describe("In bytes. A larger body gets 413. The service's limit applies too."),
});

export type WebhookConfig = z.output<typeof config>;

const namesToLists = z.record(z.string(), z.array(z.string()));

export const webhookTrigger = defineTrigger({
  type: "core.trigger.Webhook",
  summary: "Starts a flow for each request to `/api/v1/executions/webhook/{namespace}/{flowId}/{key}`.",
  config,
  event: z.object({
    body: z.unknown().describe("The parsed value if the body is a JSON object or array, else its text. Null if empty."),
    rawBody: z.string().describe("The body's text as it was sent."),
    headers: namesToLists.describe("Each header's values, by its name in lower case. Credentials are redacted."),
    parameters: namesToLists.describe("Each query parameter's values."),
    uri: z.string().optional().describe("The body as a file: with `fetchType: STORE`, or when it is not UTF-8 text."),
  }),
  examples: [
    { title: "Take orders", config: { key: "{{ secret('ORDERS_HOOK_KEY') }}" } },
    { title: "Answer with the flow's outputs", config: { key: "4f6c2d9e1b7a48c3", wait: true, returnOutputs: true } },
  ],
  concurrent: true,
  variables: webhookVariables,
  pushKey: ({ key }) => key,

  async receive(context) {
    if (!METHODS.includes(context.request.method)) {
      const body = JSON.stringify({ message: "A webhook takes GET, POST or PUT." });
      return { status: 405, headers: { allow: METHODS.join(", ") }, body };
    }
    const event = await readEvent(context);
    const [admission] = await context.emit([event]);
    if (!admission) throw new Error("An emitted event got no outcome.");
    return webhookReply(context, event, admission);
  },
});
