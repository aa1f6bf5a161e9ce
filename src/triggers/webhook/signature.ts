import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Data } from "../../model/value.ts";
import { isData } from "../../model/value.ts";
import type { ConfigProblem } from "../../plugin/definition.ts";
import { duration } from "../../plugin/fields.ts";
import { type HeaderReader, PROVIDERS, plainHmac, type Scheme } from "./schemes.ts";

// A secret kept in a file often ends in a line break.
const secret = z.string().trim().min(1);

export const signatureConfig = z.strictObject({
  scheme: z
    .enum(["GITHUB", "STRIPE", "SLACK", "SHOPIFY", "STANDARD", "HMAC"])
    .describe("Who signs. STANDARD is Standard Webhooks and Svix; HMAC is a digest of the body in a header."),
  secret: z
    .union([secret, z.array(secret).min(1)])
    .describe("The signing secret. During a rotation, list both, the new one last."),
  tolerance: duration().prefault("PT5M").describe("How far a signed timestamp may be from the present."),
  header: z.string().min(1).default("X-Signature").describe("For HMAC: the header that holds the digest."),
  algorithm: z.enum(["SHA1", "SHA256", "SHA512"]).default("SHA256").describe("For HMAC: the hash."),
  idHeader: z.string().min(1).optional().describe("For HMAC: the header that holds the sender's delivery id."),
});

export type Signature = z.output<typeof signatureConfig>;

export function checkSignatureKeys({ signature }: Data, report: (problem: ConfigProblem) => void): void {
  if (!isData(signature) || !Object.hasOwn(PROVIDERS, String(signature.scheme))) return;
  for (const key of ["header", "algorithm", "idHeader"].filter((name) => name in signature)) {
    const problem = `"${key}" belongs to the scheme HMAC. ${signature.scheme} has its own.`;
    report({ code: "webhook.not-hmac", path: ["signature", key], problem, fix: "Remove it." });
  }
}

export function schemeOf({ scheme, header, idHeader }: Signature): Scheme {
  return scheme === "HMAC" ? plainHmac(header, idHeader) : PROVIDERS[scheme];
}

export function secretsOf({ secret }: Signature): string[] {
  return typeof secret === "string" ? [secret] : secret;
}

/** What is wrong with a request's signature, if anything. */
export function findFault(signature: Signature, header: HeaderReader, body: Buffer, now: number): string | undefined {
  const scheme = schemeOf(signature);
  const { signatures, prefix = "", timestamp } = scheme.claim(header);
  if (signatures.length === 0) return `It has no signature in the header ${scheme.header}.`;

  const isSignedWith = (text: string): boolean => {
    const hmac = createHmac(signature.algorithm, scheme.key?.(text) ?? text);
    const digest = (prefix ? hmac.update(prefix) : hmac).update(body).digest();
    return signatures.some((claimed) => claimed.length === digest.length && timingSafeEqual(claimed, digest));
  };
  if (!secretsOf(signature).some(isSignedWith)) {
    return `Its ${scheme.header} does not match. Check the secret, and that nothing on the way changes the body.`;
  }
  const isFresh = timestamp === undefined || Math.abs(now - Number(timestamp) * 1000) <= signature.tolerance;
  if (isFresh) return undefined;
  return `Its timestamp is more than ${signature.tolerance / 1000} s from the present. It is a replay, or a clock is wrong.`;
}
