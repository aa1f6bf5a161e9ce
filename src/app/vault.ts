import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FlowKey } from "../model/execution.ts";
import { TriplineError } from "../model/problem.ts";
import { SEALED_PREFIX, type Vault } from "../model/template.ts";
import type { Settings } from "./settings.ts";

export const KEY_FILE = "encryption.key";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

type KeySettings = Pick<Settings, "data" | "database" | "token">;

/** Gives each flow's vault. Sealed text is bound to its flow, so nobody can have another flow open it for them. */
export function createVaults(settings: KeySettings, env: NodeJS.ProcessEnv): (flow: FlowKey) => Vault {
  let loaded: Buffer | undefined;
  const key = (): Buffer => {
    loaded ??= createHash("sha256")
      .update(env.TRIPLINE_ENCRYPTION_KEY || defaultKey(settings))
      .digest();
    return loaded;
  };

  return (flow) => ({
    seal(text) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, key(), nonce).setAAD(Buffer.from(flow));
      const sealed = Buffer.concat([nonce, cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()]);
      return SEALED_PREFIX + sealed.toString("base64url");
    },

    open: (text) =>
      text.startsWith(SEALED_PREFIX)
        ? decrypt(Buffer.from(text.slice(SEALED_PREFIX.length), "base64url"), key(), flow)
        : text,
  });
}

function decrypt(sealed: Buffer, key: Buffer, flow: FlowKey): string {
  try {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(flow)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch (cause) {
    throw new TriplineError("secret.cannot-decrypt", {
      problem: "A SECRET value was encrypted with another key, or for another flow.",
      fix: `Give the value again, or put back the earlier TRIPLINE_ENCRYPTION_KEY or ${KEY_FILE} file. On PostgreSQL with no such variable the key was TRIPLINE_TOKEN, so set the variable to that token.`,
      cause,
    });
  }
}

function defaultKey({ data, database, token }: KeySettings): string {
  // The token is the one secret that all the nodes of a database are sure to share.
  if (database && token) return token;
  const file = join(data, KEY_FILE);
  if (!existsSync(file)) writeDurably(file, randomBytes(32).toString("base64"));
  return readFileSync(file, "utf8").trim();
}

// An acknowledged run must still open its inputs after a power cut.
export function writeDurably(file: string, text: string): void {
  writeFileSync(`${file}.tmp`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.tmp`, file);
  const folder = openSync(dirname(file), "r");
  fsyncSync(folder);
  closeSync(folder);
}
