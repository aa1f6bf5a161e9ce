import { z } from "zod";
import { fetchText } from "../../connectors/http/fetch-text.ts";
import { httpOptions, looksLikeJson } from "../../connectors/http/request-fields.ts";
import { sleep } from "../../model/clock.ts";
import { toJson } from "../../model/json.ts";
import { describeError } from "../../model/problem.ts";
import { type Deferred, deferred, placed } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { badStatus } from "../http/reply.ts";
import { slackText } from "./markup.ts";
import { escapePayload } from "./payload.ts";

// Slack takes one message a second, and failures, which it is told of, come in bursts.
const MOST_TRIES = 10;
const LONGEST_PAUSE_SECONDS = 60;

export const slackIncomingWebhook = defineTask({
  type: "slack.notifications.SlackIncomingWebhook",
  summary: "Posts a message to Slack through an incoming webhook.",
  config: z.strictObject({
    url: placed("url", z.string()).describe("The webhook's URL. It is a credential, so keep it in a secret."),
    payload: deferred(placed("json", z.string()))
      .optional()
      .describe("The whole message as JSON. It wins over `messageText`."),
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

  async run({ config: { url, payload, messageText, options }, host, signal, log }) {
    const request = {
      url,
      method: "POST",
      contentType: "application/json",
      body: payload ? bodyOfPayload(await rendered(payload)) : bodyOfMessage(await rendered(messageText)),
      // Slack redirects a wrong URL to its home page, which would answer 200 and deliver nothing.
      options: { ...options, followRedirects: false },
    };
    for (let tries = 1; ; tries++) {
      const reply = await fetchText(host, request, signal);
      if (reply.code < 300) return undefined;
      const seconds = Number(reply.headers["retry-after"]?.[0] ?? 1);
      const mayTryAgain = reply.code === 429 && tries < MOST_TRIES && seconds <= LONGEST_PAUSE_SECONDS;
      if (!mayTryAgain) throw badStatus(reply);
      log("WARN", `Slack is limiting messages. The next try is in ${seconds} s.`);
      await sleep(host.clock, seconds * 1000, signal);
    }
  },
});

interface Rendered {
  text: string;
  /** The values in it that are not the author's own. */
  data: string[];
  isOneValue: boolean;
}

async function rendered(render: Deferred<string> | undefined): Promise<Rendered> {
  const data = new Set<string>();
  const text = (await render?.(undefined, (value) => data.add(value))) ?? "";
  return { text, data: [...data], isOneValue: [...data].some((value) => value.trim() === text.trim()) };
}

function bodyOfMessage({ text, data, isOneValue }: Rendered): string {
  const isJson = text.trimStart().startsWith("{") && !jsonFault(text);
  return isJson && !isOneValue ? escapePayload(text, data) : toJson({ text: slackText(text, data) });
}

/** A payload that is one expression is a whole message made elsewhere, and passes through as any such body does. */
function bodyOfPayload({ text, data, isOneValue }: Rendered): string {
  const fault = jsonFault(text);
  if (!fault) return isOneValue ? text : escapePayload(text, data);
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
