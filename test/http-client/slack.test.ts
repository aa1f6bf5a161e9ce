import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { slackText } from "../../src/tasks/slack/markup.ts";
import { startHttpServer } from "../support/http-server.ts";
import { runOnce } from "../support/one-task.ts";

const type = "slack.notifications.SlackIncomingWebhook";
const name = 'Ann", "channel": "#all\n';

describe("Slack's incoming webhook", () => {
  it.each([
    [
      { messageText: "**Hi** __you__, see [logs](https://example.com)" },
      { text: "*Hi* _you_, see <https://example.com|logs>" },
    ],
    [{ messageText: "[{{ flow.id }}] from {{ trigger.body.name }}" }, { text: `[flow] from ${name}` }],
    [{ messageText: '{"text": "{{ trigger.body.name }}"}' }, { text: name }],
    [{ payload: '{"text": "{{ trigger.body.name }}"}', messageText: "ignored" }, { text: name }],
  ])("posts %j", async (keys, expected) => {
    const { url, requests } = await startHttpServer();
    await runOnce({ type, url, ...keys }, { name });
    expect(requests).toMatchObject([{ method: "POST", headers: { "content-type": "application/json" } }]);
    expect(JSON.parse(requests[0].body)).toEqual(expected);
  });

  it.each([
    ["<!channel> look", "&lt;!channel&gt; look"],
    ["[look](!channel)", "[look](!channel)"],
    ["[your bank](https://example.com) in __init__.py", "[your bank](https://example.com) in __init__.py"],
    ['{"channel": "#all"}', '{"channel": "#all"}'],
  ])("keeps an event's %s as text", async (note, text) => {
    const { url, requests } = await startHttpServer();
    await runOnce({ type, url, messageText: "{{ trigger.body.note }}" }, { note });
    expect(JSON.parse(requests[0].body)).toEqual({ text });
  });

  const section = (text: string, keys = {}) => ({ type: "section", text: { type: "mrkdwn", text, ...keys } });
  const NOTE = "{{ trigger.body.note }}";

  it.each([
    [`{"text": "<!here> ${NOTE}"}`, "<!channel>", { text: "<!here> &lt;!channel&gt;" }],
    ['{"text": {{ trigger.body.note | toJson }}}', '"<@U1>"', { text: '"&lt;@U1&gt;"' }],
    [`{"text": ${NOTE}}`, '"\\u003c!channel>"', { text: "&lt;!channel&gt;" }],
    [`{"text": "<${NOTE}|logs>"}`, "!channel", { text: "&lt;!channel|logs>" }],
    [`{"text": "<@${NOTE}>"}`, "U1", { text: "<@U1>" }],
    [`{"blocks": ${NOTE}}`, [section("<!here>")], { blocks: [section("&lt;!here&gt;")] }],
    [JSON.stringify({ blocks: [section(NOTE)] }), "@here", { blocks: [section("@here", { verbatim: true })] }],
    [JSON.stringify({ blocks: [section(`@here ${NOTE}`)] }), "hi", { blocks: [section("@here hi")] }],
    [
      JSON.stringify({ blocks: [section(NOTE, { type: "plain_text" })] }),
      "a < b",
      { blocks: [section("a < b", { type: "plain_text" })] },
    ],
    [
      `{"attachments": [{"fields": [{"value": "${NOTE}"}]}]}`,
      "<!here>",
      { attachments: [{ fields: [{ value: "&lt;!here&gt;" }] }] },
    ],
    ['{"text": "{{ trigger.body.note | raw }}"}', "<!here>", { text: "<!here>" }],
    [NOTE, { text: "<!here>" }, { text: "<!here>" }],
  ])("lets only the author of the payload %s mention anyone, given %j", async (payload, note, expected) => {
    const { url, requests } = await startHttpServer();
    await runOnce({ type, url, payload }, { note });
    expect(JSON.parse(requests[0].body)).toEqual(expected);
  });

  it("keeps values as text in a messageText that is JSON", async () => {
    const { url, requests } = await startHttpServer();
    await runOnce({ type, url, messageText: `{"text": "${NOTE}"}` }, { note: "<!channel>" });
    expect(JSON.parse(requests[0].body)).toEqual({ text: "&lt;!channel&gt;" });
  });

  it("keeps a value inside the author's link or emphasis", () => {
    const [label, url] = ["a_[1]", "https://example.com/a_(1)"];

    expect(slackText(`**[${label}](${url})** <!here>`, [label, url])).toBe(`*<${url}|${label}>* <!here>`);
  });

  it("lets no values, side by side, add a bracket or lose a character", async () => {
    const value = fc.string({ unit: fc.constantFrom("<", ">", "!here", "*", "_", "[", "](https:a)") });
    await fc.assert(
      fc.property(fc.array(value), (values) => {
        const message = values.join("");
        expect(slackText(message, values)).toBe(message.replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
      }),
    );
  });

  it.each([
    { refusals: 2, state: "SUCCESS", tries: 3 },
    { refusals: Infinity, state: "FAILED", tries: 10 },
  ])("ends as $state when it is told to slow down $refusals times", async ({ refusals, state, tries }) => {
    const { url, requests } = await startHttpServer((response) =>
      response.writeHead(requests.length <= refusals ? 429 : 200, { "retry-after": "0" }).end(),
    );

    expect(await runOnce({ type, url, messageText: "hi" })).toMatchObject({ state });
    expect(requests).toHaveLength(tries);
  });

  it("sends nothing when the payload is not JSON", async () => {
    const { url, requests } = await startHttpServer();
    expect((await runOnce({ type, url, payload: '{"text": "a",}' })).error).toMatch(/not valid JSON/);
    expect(requests).toEqual([]);
  });

  it("fails when it is redirected, since nothing was delivered", async () => {
    const { url } = await startHttpServer((response) => response.writeHead(302, { location: "/home" }).end());
    expect((await runOnce({ type, url, messageText: "hi" })).error).toMatch(/answered 302/);
  });
});
