import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { FlowKey } from "../model/execution.ts";
import { TriplineError } from "../model/problem.ts";
import { SEALED_PREFIX, type Vault } from "../model/template.ts";
import type { Reader } from "../store/dialect.ts";
import { readFact } from "../store/facts.ts";
import type { Store } from "../store/store.ts";
import type { Settings } from "./settings.ts";
import { writeDurably } from "./write-durably.ts";

export const KEY_FILE = "encryption.key";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Stands in for a flow in the sample that shows which key the store's values have. */
const SAMPLE_OWNER = "!sample";

type KeySettings = Pick<Settings, "data" | "database" | "token">;

/** Gives each flow's vault. Sealed text is bound to its flow, so nobody can have another flow open it for them. */
export function createVaults(settings: KeySettings, env: NodeJS.ProcessEnv, store?: Store): (flow: FlowKey) => Vault {
  let loaded: Buffer | undefined;
  const key = (): Buffer => {
    loaded ??= keyFrom(env.TRIPLINE_ENCRYPTION_KEY || defaultKey(settings));
    return loaded;
  };

  let hasSample = false;
  function leaveSample(): void {
    if (hasSample) return;
    hasSample = true;
    const value = encrypt("", key(), SAMPLE_OWNER);
    // Commits keep their order, so this is stored no later than the value. If it fails, the next value tries again.
    store?.commit({ kind: "noteFact", name: "keySample", value, existing: "replace" }).catch(() => {
      hasSample = false;
    });
  }

  return (flow) => ({
    seal(text) {
      leaveSample();
      return encrypt(text, key(), flow);
    },

    open: (text) => (text.startsWith(SEALED_PREFIX) ? decrypt(text, key(), flow) : text),
  });
}

/** Whoever changes the token may not know that it is the key too. A key that is set is taken as meant. */
export async function refuseOtherTokenAsKey(
  settings: KeySettings,
  env: NodeJS.ProcessEnv,
  store: Store,
): Promise<void> {
  if (!store.shared || env.TRIPLINE_ENCRYPTION_KEY) return;
  const sample = await readFact(store.read, "keySample");
  if (!sample || opens(sample, defaultKey(settings))) return;
  throw new TriplineError("secret.other-key", {
    problem: "The database holds encrypted values, and this TRIPLINE_TOKEN is not the key that they were made with.",
    fix: "Set TRIPLINE_ENCRYPTION_KEY to the earlier key, or to the earlier token if there was none. Any other gives those values up.",
  });
}

/** The token, if the store's values are encrypted with it. */
export async function tokenAsKey({ token }: KeySettings, read: Reader): Promise<string | undefined> {
  const sample = await readFact(read, "keySample");
  return sample && token && opens(sample, token) ? token : undefined;
}

function opens(sample: string, secret: string): boolean {
  try {
    decrypt(sample, keyFrom(secret), SAMPLE_OWNER);
    return true;
  } catch {
    return false;
  }
}

function keyFrom(secret: string): Buffer {
  return createHash("sha256").update(secret).digest();
}

function encrypt(text: string, key: Buffer, flow: FlowKey): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(flow));
  const sealed = Buffer.concat([nonce, cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()]);
  return SEALED_PREFIX + sealed.toString("base64url");
}

function decrypt(text: string, key: Buffer, flow: FlowKey): string {
  const sealed = Buffer.from(text.slice(SEALED_PREFIX.length), "base64url");
  try {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(flow)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch (cause) {
    throw new TriplineError("secret.cannot-decrypt", {
      problem: "A SECRET value was encrypted with another key, or for another flow.",
      fix: `Give the value again, or put back the earlier TRIPLINE_ENCRYPTION_KEY or ${KEY_FILE} file.`,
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
