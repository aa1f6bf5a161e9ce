import { z } from "zod";
import { createHttpClient } from "../../connectors/http/client.ts";
import { httpOptions, looksLikeJson } from "../../connectors/http/request-fields.ts";
import { toJson } from "../../model/json.ts";
import { describeError } from "../../model/problem.ts";
import { type Deferred, deferred, placed } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { badStatus } from "../http/reply.ts";

export const slackIncomingWebhook = defineTask({
  type: "slack.notifications.SlackIncomingWebhook",
  summary: "Posts a message to Slack through an incoming webhook.",
  config: z.strictObject({
    url: placed("url", z.string()).describe("The webhook's URL. It is a credential, so keep it in a secret."),
    payload: placed("json", z.string()).optional().describe("The whole message as JSON. It wins over `messageText`."),
    messageText: deferred(placed(({ messageText }) => (looksLikeJson(messageText) ? "json" : "text"), z.string()))
      .optional()
      .describe("The message's text. Markdown's bold, italics and links are rewritten for Slack."),
    options: httpOptions.pick({ timeout: true, ssl: true, proxy: true }).optional().describe("How to connect."),
  }),
  examples: [
    {
      title: "Report a failure",
      config: { url: "{{ secret('SLACK_WEBHOOK') }}", messageText: "**{{ flow.id }}** failed: {{ execution.id }}" },
    },
  ],

  check({ given, report }) {
    if (given.payload !== undefined || given.messageText !== undefined) return;
    report({
      code: "slack.no-message",
      path: [],
      problem: "There is nothing to send.",
      fix: "Add messageText or payload.",
    });
  },

  async run({ config: { url, payload, messageText, options }, host, onAbort }) {
    const body = payload === undefined ? await payloadOf(messageText) : checked(payload);
    const request = { url, method: "POST", contentType: "application/json", body };
    // Slack redirects a wrong URL to its home page, which would answer 200 and deliver nothing.
    const reply = await host
      .shared(createHttpClient)
      .text({ ...request, options: { ...options, followRedirects: false } }, onAbort);
    if (reply.code >= 300) throw badStatus(reply);
    return undefined;
  },
});

async function payloadOf(render: Deferred<string> | undefined): Promise<string> {
  const data = new Set<string>();
  let message = (await render?.(undefined, (text) => data.add(text))) ?? "";
  const isAuthorsJson = message.trimStart().startsWith("{") && !jsonFault(message);
  if (isAuthorsJson && ![...data].some((text) => text.trim() === message.trim())) return message;

  // Slack reads angle brackets as mentions and links, which an event must not be able to add.
  for (const text of [...data].sort((first, second) => second.length - first.length)) {
    if (/<[^<>]+>/.test(text)) message = message.split(text).join(text.replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
  }
  const text = message
    .replace(/\*\*(.+?)\*\*/g, "*$1*")
    .replace(/__(.+?)__/g, "_$1_")
    .replace(/\[([^[\]]+)\]\(([^()\s]+)\)/g, "<$2|$1>");
  return toJson({ text });
}

function checked(payload: string): string {
  const fault = jsonFault(payload);
  if (!fault) return payload;
  throw new TaskError("slack.bad-payload", {
    problem: `The payload is not valid JSON: ${fault}.`,
    fix: "Mend it, or use messageText for plain text.",
  });
}

function jsonFault(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return describeError(error);
  }
}
