import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createSecrets, environmentValues } from "../../src/app/secrets.ts";
import { MASK } from "../../src/model/masking.ts";
import { scratchFolder } from "../support/scratch.ts";

function folderWith(files: Record<string, string | Buffer>) {
  const directory = join(scratchFolder(), "secrets");
  mkdirSync(directory);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  return directory;
}

describe("secrets", () => {
  it("come from the environment in any letter case, as base64 or plain", () => {
    const secrets = createSecrets({ env: { SECRET_API_KEY: "b3BlbiBz\nZXNhbWU=", TRIPLINE_SECRET_PIN: "b3Blbg==" } });
    expect([secrets.read("api_key"), secrets.read("Pin")]).toEqual(["open sesame", "b3Blbg=="]);
  });

  it.each(["not base64!", "password"])("are refused, without being shown, when SECRET_X is %j", (value) => {
    const read = () => createSecrets({ env: { SECRET_X: value } }).read("X");
    expect(read).toThrow(
      expect.objectContaining({ code: "secret.not-base64", message: expect.not.stringContaining(value) }),
    );
  });

  it.each(["sesame", "sesame\n", "sesame\n  \n", "\ufeffsesame\r\n"])("come from a file saved as %j", (content) => {
    expect(createSecrets({ env: {}, directory: folderWith({ token: content }) }).read("TOKEN")).toBe("sesame");
  });

  it.each(["\ufeffsesame", "sesame"])("are refused from a file in UTF-16 (%#)", (text) => {
    const secrets = createSecrets({ env: {}, directory: folderWith({ A: Buffer.from(text, "utf16le") }) });
    expect(() => secrets.read("A")).toThrow("UTF-8");
  });

  it("are refused from an empty file, as a failed export leaves", () => {
    expect(() => createSecrets({ env: {}, directory: folderWith({ A: "\n" }) }).read("A")).toThrow("it is empty");
  });

  it("follow a file that is added or changed later, and stay masked in every version", () => {
    const directory = folderWith({});
    const secrets = createSecrets({ env: {}, directory });
    expect(() => secrets.read("KEY")).toThrow("TRIPLINE_SECRET_KEY");
    for (const value of ["first", "second"]) {
      writeFileSync(join(directory, "KEY"), value);
      expect(secrets.read("KEY")).toBe(value);
    }
    expect(secrets.mask("first second")).toBe(`${MASK} ${MASK}`);
  });

  it("never come from outside their folder", () => {
    const secrets = createSecrets({ env: {}, directory: folderWith({ "../outside": "private" }) });
    expect(() => secrets.read("../outside")).toThrow("There is no secret");
  });

  it("are masked before anything has read them", () => {
    const env = { SECRET_A: "YWxwaGE=", TRIPLINE_SECRET_B: "bravo" };
    const { mask } = createSecrets({ env, directory: folderWith({ C: "charlie\n" }) });
    expect(mask("alpha bravo charlie delta")).toBe(`${MASK} ${MASK} ${MASK} delta`);
  });
});

it("shows templates only the variables that begin with ENV_", () => {
  expect(environmentValues({ ENV_ORDERS_QUEUE: "q", HOME: "/root", SECRET_A: "YQ==" })).toEqual({ orders_queue: "q" });
});
