// How each provider signs its requests. All use an HMAC over the body's exact bytes.
import { createHmac } from "node:crypto";
import { TriplineError } from "../../model/problem.ts";
import { isData, type Value } from "../../model/value.ts";
import type { PushReply } from "../../plugin/push.ts";
import { isForm } from "./body.ts";

/** Gives a header's first value. */
export type HeaderReader = (name: string) => string | undefined;

/** What a request claims. */
export interface Claim {
  /** Any one may be right. Senders list several while they rotate secrets. */
  signatures: Buffer[];
  /** Signed in front of the body. */
  prefix?: string;
  /** Unix seconds as sent, or "" when the scheme has a timestamp and the request has none. */
  timestamp?: string;
}

export interface Scheme {
  /** The header to name when it is missing. */
  header: string;
  claim(header: HeaderReader): Claim;
  key?(secret: string): Buffer;
  /** The same on each delivery of one event. */
  deliveryId(header: HeaderReader, body: () => Value): Value | undefined;
  /** The answer to a test of the endpoint that is owed whether or not it is signed. `secret` is the newest. */
  probe?(header: HeaderReader, sent: Buffer, secret: string): PushReply | undefined;
  /** The answer to a signed request that only tests the endpoint. */
  handshake?(header: HeaderReader, body: () => Value): PushReply | undefined;
  /** The form field that holds the JSON, when the provider is set to send forms. */
  payloadField?: string;
}

function fieldOf(body: Value, name: string): Value | undefined {
  return isData(body) ? body[name] : undefined;
}

/** The values of those entries of a list, such as `t=1,v1=ab`, that begin with `label`. */
function labelled(list: string | undefined, separator: string, label: string): string[] {
  const entries = list?.split(separator).map((entry) => entry.trim()) ?? [];
  return entries.filter((entry) => entry.startsWith(label)).map((entry) => entry.slice(label.length));
}

// Node's decoders skip what they cannot read, which would let a right signature with a wrong ending pass.
const fromHex = (text: string): Buffer => Buffer.from(/^([\da-f]{2})+$/i.test(text) ? text : "", "hex");
const fromBase64 = (text: string): Buffer => Buffer.from(/^[\w+/-]+={0,2}$/.test(text) ? text : "", "base64");

const github: Scheme = {
  header: "X-Hub-Signature-256",
  claim: (header) => ({ signatures: labelled(header("x-hub-signature-256"), ",", "sha256=").map(fromHex) }),
  deliveryId: (header) => header("x-github-delivery"),
  handshake: (header) =>
    header("x-github-event") === "ping" ? { status: 200, body: '{"message":"pong"}' } : undefined,
  payloadField: "payload",
};

const stripe: Scheme = {
  header: "Stripe-Signature",
  claim(header) {
    const list = header("stripe-signature");
    const [timestamp = ""] = labelled(list, ",", "t=");
    return { signatures: labelled(list, ",", "v1=").map(fromHex), prefix: `${timestamp}.`, timestamp };
  },
  deliveryId: (_header, body) => fieldOf(body(), "id"),
};

const slack: Scheme = {
  header: "X-Slack-Signature",
  claim(header) {
    const timestamp = header("x-slack-request-timestamp") ?? "";
    const signatures = labelled(header("x-slack-signature"), ",", "v0=").map(fromHex);
    return { signatures, prefix: `v0:${timestamp}:`, timestamp };
  },
  deliveryId: (_header, body) => fieldOf(body(), "event_id"),
  probe(header, sent) {
    const isProbe = isForm(header("content-type")) && /(^|&)ssl_check=1(&|$)/.test(sent.toString("latin1", 0, 200));
    return isProbe ? { status: 200 } : undefined;
  },
  handshake(_header, body) {
    if (fieldOf(body(), "type") !== "url_verification") return undefined;
    return { status: 200, body: JSON.stringify({ challenge: String(fieldOf(body(), "challenge")) }) };
  },
  payloadField: "payload",
};

const shopify: Scheme = {
  header: "X-Shopify-Hmac-Sha256",
  claim(header) {
    const signature = header("x-shopify-hmac-sha256") ?? header("shopify-hmac-sha256");
    return { signatures: signature ? [fromBase64(signature)] : [] };
  },
  deliveryId: (header) => header("x-shopify-webhook-id") ?? header("shopify-webhook-id"),
};

const standardHeader = (header: HeaderReader, name: string): string | undefined =>
  header(`webhook-${name}`) ?? header(`svix-${name}`);

function standardKey(secret: string): Buffer {
  const key = fromBase64(secret.replace(/^whsec_/, ""));
  if (key.length > 0) return key;
  // The fault is ours, so the sender should try again.
  throw new TriplineError("webhook.bad-secret", {
    kind: "unavailable",
    problem: "The trigger's signing secret is not base64.",
    fix: "Copy it from the sender as it is shown, with its whsec_ in front.",
  });
}

const standard: Scheme = {
  header: "webhook-signature",
  claim(header) {
    const timestamp = standardHeader(header, "timestamp") ?? "";
    const signatures = labelled(standardHeader(header, "signature"), " ", "v1,").map(fromBase64);
    return { signatures, prefix: `${standardHeader(header, "id")}.${timestamp}.`, timestamp };
  },
  key: standardKey,
  probe(header, _sent, secret) {
    const challenge = header("webhook-challenge");
    if (!challenge) return undefined;
    // Under a key of its own, so that a chosen challenge cannot obtain a delivery's signature.
    const verificationKey = createHmac("sha256", standardKey(secret)).update("wev-v1").digest();
    const response = createHmac("sha256", verificationKey).update(challenge).digest("base64");
    return { status: 204, headers: { "webhook-challenge-response": `v1,${response}` } };
  },
  deliveryId: (header) => standardHeader(header, "id"),
};

export const PROVIDERS = { GITHUB: github, STRIPE: stripe, SLACK: slack, SHOPIFY: shopify, STANDARD: standard };

/** A digest of the body alone, in hex or base64, with or without its algorithm's name in front. */
export function plainHmac(signatureHeader: string, idHeader: string | undefined): Scheme {
  return {
    header: signatureHeader,
    claim(header) {
      const text = header(signatureHeader.toLowerCase())?.replace(/^sha\d+=/i, "");
      return { signatures: text ? [fromHex(text), fromBase64(text)] : [] };
    },
    deliveryId: (header) => idHeader && header(idHeader.toLowerCase()),
  };
}
