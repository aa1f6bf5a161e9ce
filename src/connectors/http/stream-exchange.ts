import { PassThrough, type Transform } from "node:stream";
import { decompressorFor } from "./decoding.ts";
import { requestFailed } from "./errors.ts";
import { Exchange } from "./exchange.ts";

/** Gives the reply's body as it arrives, and reads from the server no faster than its reader does. */
export class StreamExchange extends Exchange<AsyncIterable<Buffer>> {
  private body: Transform | undefined;

  protected receive(chunk: Buffer): void {
    this.body ??= this.open(decompressorFor(this.headers));
    if (!this.body.write(chunk)) this.controller?.pause();
  }

  protected finish(): void {
    this.body ??= this.open(undefined);
    this.body.end();
  }

  protected override fail(error: Error): void {
    if (this.body) this.body.destroy(error);
    else super.fail(error);
  }

  private open(decompressor: Transform | undefined): Transform {
    const body = decompressor ?? new PassThrough();
    body.on("drain", () => this.controller?.resume());
    // The reader may not have begun. It is told of the error when it does.
    body.on("error", (error) => this.controller?.abort(error));
    this.deliver(this.read(body));
    return body;
  }

  private async *read(body: Transform): AsyncIterable<Buffer> {
    try {
      yield* body;
    } catch (error) {
      throw requestFailed(this.target.host, error);
    }
  }
}
