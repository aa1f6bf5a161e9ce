import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

// One of the settings that OWASP's password storage guide gives as equal: 16 MiB for each hash.
const COST = { N: 2 ** 14, r: 8, p: 5 };
const KEY_BYTES = 32;

/** Takes as long to check as a real one, so that the time of a refusal does not tell whether the user exists. */
export const NO_ONES_HASH = format(COST, Buffer.alloc(16), Buffer.alloc(KEY_BYTES));

function format({ N, r, p }: typeof COST, salt: Buffer, key: Buffer): string {
  return ["scrypt", N, r, p, salt.toString("base64url"), key.toString("base64url")].join("$");
}

// One at a time, which leaves the rest of Node's thread pool to files and name look-ups.
let turn: Promise<unknown> = Promise.resolve();

function derive(password: string, salt: Buffer, cost: typeof COST): Promise<Buffer> {
  const work = (): Promise<Buffer> =>
    new Promise((resolve, reject) => {
      // Keyboards differ in how they compose an accented letter.
      scrypt(password.normalize("NFKC"), salt, KEY_BYTES, cost, (error, key) => (error ? reject(error) : resolve(key)));
    });
  const key = turn.then(work, work);
  turn = key;
  return key;
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  return format(COST, salt, await derive(password, salt, COST));
}

export async function isPassword(password: string, stored: string): Promise<boolean> {
  const [, N, r, p, salt = "", key = ""] = stored.split("$");
  const derived = await derive(password, Buffer.from(salt, "base64url"), { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(key, "base64url"));
}
