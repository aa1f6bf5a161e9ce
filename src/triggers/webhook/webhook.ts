import { z } from "zod";
import { deferred, placed } from "../../plugin/fields.ts";
import { defineTrigger } from "../../plugin/trigger.ts";
import { webhookReply } from "./reply.ts";
import { encodingOf, readEvent, webhookVariables } from "./request.ts";
import { checkSignatureKeys, signatureConfig } from "./signature.ts";
import { type Reception, readSignedEvent } from "./signed-request.ts";

const METHODS = ["GET", "POST", "PUT"];
const ENCODINGS = ["", "gzip"];

const config = z.strictObject({
  key: z
    .string()
    .trim()
    .min(1)
    .max(256)
    .describe("The last segment of the URL. Whoever knows it can start the flow, so make it long and random."),
  signature: signatureConfig.optional().describe("Takes only requests that the sender has signed. Others get 401."),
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
  maxBodySize: z
    .int()
    .min(0)
    .optional()
    .describe("In bytes, also once inflated. A larger body gets 413. The service's limit applies too."),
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
    formFields: namesToLists.optional().describe("Each field's values, for a form or a multipart body."),
    parts: z
      .array(z.unknown())
      .optional()
      .describe("The files of a multipart body, each with `name`, `filename`, `contentType`, `size` and `uri`."),
    uri: z.string().optional().describe("The body as a file: with `fetchType: STORE`, or when it is not UTF-8 text."),
  }),
  examples: [
    { title: "Take orders", config: { key: "{{ secret('ORDERS_HOOK_KEY') }}" } },
    { title: "Answer with the flow's outputs", config: { key: "4f6c2d9e1b7a48c3", wait: true, returnOutputs: true } },
    {
      title: "Take GitHub's events",
      config: { key: "github", signature: { scheme: "GITHUB", secret: "{{ secret('GITHUB_HOOK_SECRET') }}" } },
    },
  ],
  check: ({ given, report }) => checkSignatureKeys(given, report),
  concurrent: true,
  variables: webhookVariables,
  pushKey: ({ key }) => key,

  async receive(context) {
    const { request, config } = context;
    if (!METHODS.includes(request.method)) {
      const body = JSON.stringify({ message: "A webhook takes GET, POST or PUT." });
      return { status: 405, headers: { allow: METHODS.join(", ") }, body };
    }
    if (!ENCODINGS.includes(encodingOf(request))) {
      const body = JSON.stringify({ message: "A webhook's body may be compressed with gzip, or not at all." });
      return { status: 415, headers: { "accept-encoding": "gzip" }, body };
    }
    const sent = await request.body(config.maxBodySize);
    const { event, reply }: Reception = config.signature
      ? await readSignedEvent(context, config.signature, sent)
      : { event: await readEvent(context, sent) };
    const [admission] = await context.emit([event]);
    if (!admission) throw new Error("An emitted event got no outcome.");
    return reply ?? webhookReply(context, event, admission);
  },
});
