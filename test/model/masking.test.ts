import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createMasker, MASK, maskValue } from "../../src/model/masking.ts";

function maskerOf(...secrets: string[]) {
  const masker = createMasker();
  for (const secret of secrets) masker.remember(secret);
  return masker;
}

describe("a masker", () => {
  const secret = `p@ss "wörd's" /+\\1`;

  it.each([
    secret,
    JSON.stringify(secret).slice(1, -1),
    JSON.stringify(secret).slice(1, -1).replace("ö", "\\u00f6"),
    "p@ss &quot;wörd&#39;s&quot; /+\\1",
    encodeURIComponent(secret),
    new URLSearchParams({ a: secret }).toString().slice(2),
    secret.replaceAll("'", "'\\''"),
    Buffer.from(secret).toString("base64"),
  ])("hides a secret written as %s", (form) => {
    expect(maskerOf(secret).mask(`<${form}> <${form}>`)).toBe(`<${MASK}> <${MASK}>`);
  });

  it.each(["me:", "you:", "them:"])("hides a secret inside the base64 of %s and itself", (user) => {
    expect(maskerOf(secret).mask(Buffer.from(user + secret).toString("base64"))).toMatch(/^[\w+/]{4,8}\*{6}[\w+/]?=*$/);
  });

  it("hides each line of a secret, and each field of one that is JSON", () => {
    const masker = maskerOf("first line\r\nsecond line\n", '{"key": "inner value"}');
    expect(masker.mask("second line, inner value, key")).toBe(`${MASK}, ${MASK}, key`);
  });

  it("shows nothing of two secrets that overlap", () => {
    expect(maskerOf("abcd", "cdef").mask("<abcdef>")).toBe(`<${MASK}>`);
  });

  it("leaves no secret in any text around it", async () => {
    const word = fc.stringMatching(/^[a-c]{3,6}$/);
    await fc.assert(
      fc.property(
        word,
        word,
        word,
        (secret, before, after) =>
          !maskerOf(secret)
            .mask(before + secret + after)
            .includes(secret),
      ),
    );
  });

  it("hides secrets at any depth of a value", () => {
    const masked = maskValue({ token: [{ pin: 4821, n: 1, none: null }, "a token"] }, maskerOf("token", "4821"));
    expect(masked).toEqual({ [MASK]: [{ pin: MASK, n: 1, none: null }, `a ${MASK}`] });
  });
});
