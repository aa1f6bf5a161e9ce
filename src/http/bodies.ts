import type { IncomingMessage, ServerResponse } from "node:http";
import { TriplineError } from "../model/problem.ts";

/** How many of the largest bodies may be in memory at once. */
const LARGEST_AT_ONCE = 8;
const LEAST_ROOM = 64 * 1024 * 1024;

/** Reads request bodies, each within the size limit, and all together within a bound on memory. */
export class Bodies {
  private room: number;

  constructor(private readonly maxBodySize: number) {
    this.room = Math.max(LARGEST_AT_ONCE * maxBodySize, LEAST_ROOM);
  }

  read(request: IncomingMessage, response: ServerResponse, maxBytes = this.maxBodySize): Promise<Buffer> {
    const limit = Math.min(maxBytes, this.maxBodySize);
    if (Number(request.headers["content-length"]) > limit) return Promise.reject(this.tooLarge(limit));
    if (request.destroyed) return Promise.reject(cutShort());
    if (request.headers.expect) response.writeContinue();

    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      // Once this stops listening the rest is read and dropped, so that the sender gets to see the refusal.
      const take = (chunk: Buffer): void => {
        if (size + chunk.length > limit || chunk.length > this.room) {
          request.off("data", take);
          reject(size + chunk.length > limit ? this.tooLarge(limit) : noRoom());
          chunks.length = 0;
          return;
        }
        chunks.push(chunk);
        size += chunk.length;
        this.room -= chunk.length;
      };
      request.on("data", take);
      request.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
      // The bytes count until the answer is sent, since they are held until they are stored.
      response.on("close", () => {
        request.off("data", take);
        this.room += size;
        if (!request.readableEnded) reject(cutShort());
      });
    });
  }

  private tooLarge(limit: number): TriplineError {
    return new TriplineError("request.too-large", {
      kind: "too-large",
      problem: `The body is larger than ${limit} bytes.`,
      fix: limit === this.maxBodySize ? "Send less, or raise --max-body-size." : "Send less.",
    });
  }
}

function noRoom(): TriplineError {
  return new TriplineError("request.no-room", {
    kind: "unavailable",
    problem: "Too many large bodies are arriving at once.",
    fix: "Nothing was stored. Send it again in a moment.",
  });
}

function cutShort(): TriplineError {
  return new TriplineError("request.cut-short", { problem: "The connection closed before the body ended." });
}
