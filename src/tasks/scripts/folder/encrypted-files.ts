// Scripts leave credentials in their folder, so its copies are encrypted. Each has a key of its own, kept sealed.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { pipeline, type Readable } from "node:stream";
import type { Data } from "../../../model/value.ts";
import type { ControlContext } from "../../../plugin/control.ts";

// Unlike GCM, it takes any size. A key serves one file, so the counter can always begin at zero.
const CIPHER = "aes-256-ctr";
const KEY_BYTES = 32;
const FIRST_COUNT = Buffer.alloc(16);
/** Storage makes one write for each piece, and a tar comes in three for each of its files. */
const SMALLEST_PIECE = 1024 * 1024;

type Context = Pick<ControlContext<unknown>, "files" | "vault" | "signal">;

export interface EncryptedFile extends Data {
  uri: string;
  sealedKey: string;
}

export async function writeEncrypted(
  { files, vault, signal }: Context,
  name: string,
  content: AsyncIterable<Uint8Array>,
): Promise<EncryptedFile> {
  const key = randomBytes(KEY_BYTES);
  const cipher = createCipheriv(CIPHER, key, FIRST_COUNT);

  async function* encrypted(): AsyncGenerator<Uint8Array> {
    let gathered: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of content) {
      gathered.push(chunk);
      size += chunk.length;
      if (size < SMALLEST_PIECE) continue;
      signal.throwIfAborted();
      yield cipher.update(Buffer.concat(gathered));
      gathered = [];
      size = 0;
    }
    yield cipher.update(Buffer.concat(gathered));
  }

  const { uri } = await files.write(name, encrypted());
  return { uri, sealedKey: vault.seal(key.toString("base64")) };
}

export async function readEncrypted({ files, vault }: Context, { uri, sealedKey }: EncryptedFile): Promise<Readable> {
  const decipher = createDecipheriv(CIPHER, Buffer.from(vault.open(sealedKey), "base64"), FIRST_COUNT);
  // A failure reaches whoever reads the result.
  return pipeline(await files.read(uri), decipher, () => undefined);
}
