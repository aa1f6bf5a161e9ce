import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Fault } from "../errors.ts";
import type { Run } from "../run.ts";
import { asCount, asInteger, type Given, mismatch } from "../values/expect.ts";
import { optionalText, type TemplateFunction, templateFunction } from "./builtin.ts";

const BASE_62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const KSUID_EPOCH_SECONDS = 1_400_000_000;
const LONGEST_NANO_ID = 1000;
const WIDEST_RANGE = 2 ** 48;
const BY_CHANCE = { outside: true, cost: 200 };

function inBase62(bytes: Buffer, width: number): string {
  let digits = "";
  for (let rest = BigInt(`0x${bytes.toString("hex")}`); rest > 0n; rest /= 62n)
    digits = BASE_62[Number(rest % 62n)] + digits;
  return digits.padStart(width, "0");
}

function ksuid(_args: Given[], { scope }: Run): string {
  const bytes = randomBytes(20);
  bytes.writeUInt32BE(Math.max(0, Math.floor(scope.functions.now() / 1000) - KSUID_EPOCH_SECONDS));
  return inBase62(bytes, 27);
}

function nanoId([length = 21, alphabet]: Given[]): string {
  if (asCount(length, 1) > LONGEST_NANO_ID) throw mismatch(`a length up to ${LONGEST_NANO_ID}`, length);
  const letters = [...(optionalText(alphabet) || `${BASE_62}_-`)];
  return Array.from({ length: asCount(length) }, () => letters[randomInt(letters.length)]).join("");
}

function between([lower, upper]: Given[]): number {
  const width = asInteger(upper) - asInteger(lower);
  if (width > 0 && width < WIDEST_RANGE) return asInteger(lower) + randomInt(width);
  throw new Fault("The upper bound must be above the lower one, by less than 2^48.");
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export const randomFunctions: Record<string, TemplateFunction> = {
  uuid: templateFunction([], () => randomUUID(), BY_CHANCE),
  id: templateFunction([], () => inBase62(randomBytes(16), 22), BY_CHANCE),
  ksuid: templateFunction([], ksuid, BY_CHANCE),
  nanoId: templateFunction(["length?", "alphabet?"], nanoId, BY_CHANCE),
  randomInt: templateFunction(["lower", "upper"], between, BY_CHANCE),
  randomPort: templateFunction([], freePort, { outside: true, cost: 50_000 }),
};
