import type { Transform } from "node:stream";
import { DEFAULT_LIMITS } from "../../model/limits.ts";
import { decodeText, decompressorFor } from "./decoding.ts";
import { replyTooLarge } from "./errors.ts";
import { Exchange } from "./exchange.ts";

/** Gathers the reply's body, and gives it as text. */
export class TextExchange extends Exchange<string> {
  maxBytes = DEFAULT_LIMITS.maxValueSize;
  private chunks: Buffer[] = [];
  private size = 0;

  protected receive(chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size > this.maxBytes) this.abort(replyTooLarge(this.target.host, this.maxBytes));
    else this.chunks.push(chunk);
  }

  protected finish(): void {
    const decompressor = this.size > 0 && decompressorFor(this.headers);
    if (decompressor) this.decompress(decompressor).catch((error) => this.onResponseError(undefined, error));
    else this.deliverText();
  }

  /** The limit applies again to what comes out, which can be a thousand times what went in. */
  private async decompress(decompressor: Transform): Promise<void> {
    decompressor.end(Buffer.concat(this.chunks));
    this.chunks = [];
    this.size = 0;
    for await (const chunk of decompressor) {
      this.receive(chunk);
      if (this.size > this.maxBytes) return;
    }
    this.deliverText();
  }

  private deliverText(): void {
    const bytes = this.chunks.length > 1 ? Buffer.concat(this.chunks) : this.chunks[0];
    this.deliver(bytes ? decodeText(bytes, this.headers, this.request.options?.defaultCharset) : "");
  }
}
