import { createHmac } from "node:crypto";
import { sign as signAsGitHub } from "@octokit/webhooks-methods";
import "@shopify/shopify-api/adapters/web-api";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import { isValidSlackRequest } from "@slack/bolt";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { startService } from "../support/service.ts";

const NOW = "2030-01-01T08:30:00Z";
const SECONDS = Date.parse(NOW) / 1000;
const OLD = `whsec_${btoa("the secret that is going out")}`;
const NEW = `whsec_${btoa("the secret that is coming in")}`;

const bodyOf = (id: string) => `{ "id" :"${id}",\r\n\t"event_id": "${id}", "name":"Zoë" }`;
const hmac = (secret: string, text: string) => createHmac("sha256", secret).update(text);

interface Delivery {
  secret: string;
  body: string;
  id: string;
  seconds: number;
}

/** Each gives the signature's header first. Where a provider's package only verifies, it confirms what we send. */
const senders: Record<string, (delivery: Delivery) => Promise<Record<string, string>>> = {
  GITHUB: async ({ secret, body, id }) => ({
    "X-Hub-Signature-256": await signAsGitHub(secret, body),
    "X-GitHub-Delivery": id,
  }),
  STRIPE: async ({ secret, body, seconds }) => ({
    "Stripe-Signature": Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp: seconds }),
  }),
  async SLACK({ secret, body, seconds }) {
    const signature = `v0=${hmac(secret, `v0:${seconds}:${body}`).digest("hex")}`;
    const headers = { "x-slack-signature": signature, "x-slack-request-timestamp": seconds };
    expect(isValidSlackRequest({ signingSecret: secret, body, headers, nowMilliseconds: seconds * 1000 })).toBe(true);
    return { ...headers, "x-slack-request-timestamp": String(seconds) };
  },
  async SHOPIFY({ secret, body, id }) {
    const headers = {
      "X-Shopify-Hmac-Sha256": hmac(secret, body).digest("base64"),
      "X-Shopify-Webhook-Id": id,
      "X-Shopify-Topic": "orders/create",
      "X-Shopify-API-Version": "2026-01",
      "X-Shopify-Shop-Domain": "example.myshopify.com",
    };
    const app = { apiKey: "key", apiSecretKey: secret, hostName: "127.0.0.1", isEmbeddedApp: false };
    const shopify = shopifyApi({ ...app, apiVersion: ApiVersion.January26, logger: { level: LogSeverity.Error } });
    const rawRequest = new Request("http://127.0.0.1/", { method: "POST", headers });
    expect(await shopify.webhooks.validate({ rawBody: body, rawRequest })).toMatchObject({ valid: true });
    return headers;
  },
  STANDARD: async ({ secret, body, id, seconds }) => ({
    "webhook-signature": `v1a,c2tpcHBlZA== ${new Webhook(secret).sign(id, new Date(seconds * 1000), body)}`,
    "webhook-id": id,
    "webhook-timestamp": String(seconds),
  }),
  HMAC: async ({ secret, body, id }) => ({
    "X-Signature": hmac(secret, body).digest(id === "1" ? "hex" : "base64"),
    "X-Id": id,
  }),
};

async function receiver(scheme: string) {
  const service = await startService({ clock: manualClock(NOW), env: { TRIPLINE_SECRET_NEW: `${NEW}\n` } });
  const signature = { scheme, secret: [OLD, "{{ secret('NEW') }}"], ...(scheme === "HMAC" && { idHeader: "X-Id" }) };
  await service.deploy({ triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key", signature }] });
  const sign = (changes: Partial<Delivery> = {}) =>
    senders[scheme]({ secret: OLD, id: "1", body: bodyOf(changes.id ?? "1"), seconds: SECONDS, ...changes });
  return Object.assign(service, { sign });
}

describe.each(Object.keys(senders))("a webhook signed by %s", (scheme) => {
  it("runs under either secret, once for each delivery id", async () => {
    await using service = await receiver(scheme);
    const first = await service.push(bodyOf("1"), { headers: await service.sign() });
    const again = await service.push(bodyOf("1"), { headers: await service.sign({ seconds: SECONDS + 60 }) });
    const second = await service.push(bodyOf("2"), { headers: await service.sign({ id: "2", secret: NEW }) });
    expect([first.status, again.status, second.status]).toEqual([200, 200, 200]);
    expect(again.json()).toMatchObject({ id: first.json().id, outcome: "DUPLICATE" });
    expect(await service.executions()).toHaveLength(2);
  });

  it("gets 401 and is kept without its body when the signature is wrong, cut short or missing", async () => {
    await using service = await receiver(scheme);
    const right = await service.sign();
    const [name, value] = Object.entries(right)[0];
    const { [name]: _signature, ...unsigned } = right;
    const replies = [
      await service.push(bodyOf("1"), { headers: await service.sign({ secret: `whsec_${btoa("another")}` }) }),
      await service.push(bodyOf("1"), { headers: { ...right, [name]: value.slice(0, -4) } }),
      await service.push(bodyOf("1"), { headers: unsigned }),
      await service.push(JSON.stringify(JSON.parse(bodyOf("1"))), { headers: right }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([401, 401, 401, 401]);
    const events = await service.events();
    expect(events.map(({ outcome }) => outcome)).toEqual(Array(4).fill("REJECTED"));
    expect(JSON.stringify(events)).not.toContain("Zoë");
    expect((await service.push(bodyOf("1"), { headers: right })).json().outcome).toBe("STARTED");
  });
});

it.each(["STRIPE", "SLACK", "STANDARD"])("a %s signature is good for five minutes either way", async (scheme) => {
  await using service = await receiver(scheme);
  const statusAt = async (skew: number) =>
    (await service.push(bodyOf("1"), { headers: await service.sign({ seconds: SECONDS + skew }) })).status;
  expect([await statusAt(-301), await statusAt(301), await statusAt(-300)]).toEqual([401, 401, 200]);
});

it("answers Slack's challenge only when it is signed, and its probe always, and starts nothing", async () => {
  await using service = await receiver("SLACK");
  const body = '{"type":"url_verification","challenge":"abc"}';
  expect((await service.push(body, { headers: await service.sign({ body }) })).json()).toEqual({ challenge: "abc" });
  expect((await service.push(body)).status).toBe(401);
  const form = { "Content-Type": "application/x-www-form-urlencoded" };
  expect((await service.push("ssl_check=1&token=x", { headers: form })).status).toBe(200);
  expect(await service.executions()).toEqual([]);
});

it("answers the Standard Webhooks challenge with the newest secret, signed or not, and starts nothing", async () => {
  await using service = await receiver("STANDARD");
  const challenge = btoa("thirty-two bytes of pure chance.");
  const expected = { "webhook-challenge-response": new Webhook(NEW).endpointVerificationResponse(challenge) };
  for (const signed of [await service.sign(), {}]) {
    const reply = await service.push(bodyOf("1"), { headers: { ...signed, "webhook-challenge": challenge } });
    expect(reply).toMatchObject({ status: 204, headers: expected });
  }

  expect(await service.executions()).toEqual([]);
});

it("runs a Slack event whose text only mentions the probe", async () => {
  await using service = await receiver("SLACK");
  const body = '{"event_id":"1","text":"a&ssl_check=1&b"}';
  await service.push(body, { headers: await service.sign({ body }) });

  expect(await service.executions()).toHaveLength(1);
});

it("answers GitHub's ping, and reads the JSON out of a form-encoded hook", async () => {
  await using service = await receiver("GITHUB");
  const ping = await service.push(bodyOf("1"), { headers: { ...(await service.sign()), "X-GitHub-Event": "ping" } });
  expect([ping.status, await service.executions()]).toEqual([200, []]);

  const body = new URLSearchParams({ payload: '{"action":"opened"}' }).toString();
  const headers = { ...(await service.sign({ body })), "Content-Type": "application/x-www-form-urlencoded" };
  await service.push(body, { headers });
  expect((await service.events()).at(-1)).toMatchObject({ outcome: "STARTED", data: { body: { action: "opened" } } });
});
