import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createMasker, type Masker } from "../model/masking.ts";
import { describeError, TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";

type Environment = Record<string, string | undefined>;

export interface Secrets extends Masker {
  /** Throws a TriplineError when there is no such secret. */
  read(name: string): string;
  /** Masks a value that came from elsewhere, such as a SECRET input. */
  remember(value: string): void;
  hasSecrets(): boolean;
}

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

export function createSecrets({ env, directory }: { env: Environment; directory?: string | undefined }): Secrets {
  const { mask, remember, hasSecrets } = createMasker();
  const encoded = withPrefix(env, "SECRET_");
  const plain = withPrefix(env, "TRIPLINE_SECRET_");

  // Stored logs and outputs may hold a secret that this process has not been asked for yet.
  for (const value of encoded.values()) remember(decodeBase64(value) ?? value);
  for (const value of plain.values()) remember(value);
  for (const path of directory ? secretFiles(directory).values() : []) {
    try {
      remember(readSecretFile(path));
    } catch {
      // A file that cannot be read is reported to the flow that asks for it.
    }
  }

  function find(name: string): string | undefined {
    const key = name.toLowerCase();
    const base64 = encoded.get(key);
    if (base64 !== undefined) return decodeBase64(base64) ?? refuseEncoding(name.toUpperCase());
    return plain.get(key) ?? (directory ? findInFolder(directory, name) : undefined);
  }

  return {
    mask,
    remember,
    hasSecrets,
    read(name) {
      const value = find(name);
      if (value === undefined) throw missing(name, directory);
      remember(value);
      return value;
    },
  };
}

/** What templates see as `envs`: `ENV_REGION` is `envs.region`. */
export function environmentValues(env: Environment): Data {
  return Object.fromEntries(withPrefix(env, "ENV_"));
}

/** The variables that start with `prefix`, by the rest of their name in lower case. */
function withPrefix(env: Environment, prefix: string): Map<string, string> {
  const values = new Map<string, string>();
  for (const [name, value] of Object.entries(env)) {
    if (name.startsWith(prefix) && value !== undefined) values.set(name.slice(prefix.length).toLowerCase(), value);
  }
  return values;
}

/** Undefined unless it is the base64 of text. Plain passwords often look like base64, but hardly ever of UTF-8. */
function decodeBase64(value: string): string | undefined {
  const digits = value.replace(/[\r\n]/g, "").trim();
  if (!BASE64.test(digits)) return undefined;
  const text = Buffer.from(digits, "base64").toString();
  const again = Buffer.from(text).toString("base64");
  return again.replaceAll("=", "") === digits.replaceAll("=", "") ? text : undefined;
}

/** The name is only ever compared with the folder's listing, so it cannot lead outside. */
function findInFolder(directory: string, name: string): string | undefined {
  const files = secretFiles(directory);
  const listed = files.has(name) ? name : [...files.keys()].find((file) => file.toLowerCase() === name.toLowerCase());
  const path = files.get(listed ?? "");
  return path === undefined ? undefined : readSecretFile(path);
}

function secretFiles(directory: string): Map<string, string> {
  // The folder may be mounted after we start.
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return new Map();
  const names = readdirSync(directory).filter((name) => !name.startsWith("."));
  return new Map(names.map((name) => [name, join(directory, name)]));
}

function readSecretFile(path: string): string {
  try {
    // The decoder drops a byte order mark. Editors and `echo` add the last line break.
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    if (text.includes("\0")) throw new Error("it holds a NUL, as UTF-16 does");
    if (text.trim() === "") throw new Error("it is empty");
    return text.replace(/[\r\n]\s*$/, "");
  } catch (cause) {
    throw new TriplineError("secret.unreadable", {
      problem: `The secret file ${path} cannot be read: ${describeError(cause)}.`,
      fix: "Make it a file of UTF-8 text that the service may read.",
      cause,
    });
  }
}

function refuseEncoding(name: string): never {
  throw new TriplineError("secret.not-base64", {
    problem: `SECRET_${name} is not base64-encoded text.`,
    fix: `Encode it with: printf %s 'the value' | base64. Or set TRIPLINE_SECRET_${name} to the plain value instead.`,
  });
}

function missing(name: string, directory: string | undefined): TriplineError {
  const variable = name.toUpperCase();
  return new TriplineError("secret.missing", {
    problem: `There is no secret "${name}".`,
    fix: `Set TRIPLINE_SECRET_${variable}, or SECRET_${variable} in base64, or put the file ${name} in ${directory ?? "the folder given as --secrets-dir"}.`,
  });
}
