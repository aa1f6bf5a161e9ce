import type { IncomingMessage, ServerResponse } from "node:http";
import { TriplineError } from "../model/problem.ts";

/** How many of the largest bodies may be in memory at once. */
const LARGEST_AT_ONCE = 8;
const LEAST_ROOM = 64 * 1024 * 1024;

/** What one body may take, and what is left for all bodies together, in bytes. */
export interface Room {
  readonly maxBodySize: number;
  free: number;
}

export function roomFor(maxBodySize: number): Room {
  return { maxBodySize, free: Math.max(LARGEST_AT_ONCE * maxBodySize, LEAST_ROOM) };
}

/** One request's body. Its bytes take up room from when they arrive until `release`, which must always follow. */
export class Body {
  private size = 0;
  private bytes: Promise<Buffer> | undefined;

  constructor(
    private readonly room: Room,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  read(maxBytes = Infinity): Promise<Buffer> {
    this.bytes ??= new Promise((resolve, reject) => {
      const { room, request } = this;
      const limit = Math.min(maxBytes, room.maxBodySize);
      if (Number(request.headers["content-length"]) > limit) throw tooLarge(limit, room);
      if (request.destroyed) throw cutShort();
      if (request.headers.expect) this.response.writeContinue();

      const chunks: Buffer[] = [];
      const take = (chunk: Buffer): void => {
        const isTooLarge = this.size + chunk.length > limit;
        if (isTooLarge || chunk.length > room.free) {
          // The rest is read and dropped, so that the sender gets to see the refusal.
          request.off("data", take);
          reject(isTooLarge ? tooLarge(limit, room) : noRoom());
          chunks.length = 0;
          return;
        }
        chunks.push(chunk);
        this.size += chunk.length;
        room.free -= chunk.length;
      };
      request.on("data", take);
      request.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
      request.on("error", () => reject(cutShort()));
    });
    return this.bytes;
  }

  release(): void {
    this.room.free += this.size;
  }
}

function tooLarge(limit: number, { maxBodySize }: Room): TriplineError {
  return new TriplineError("request.too-large", {
    kind: "too-large",
    problem: `The body is larger than ${limit} bytes.`,
    fix: limit === maxBodySize ? "Send less, or raise --max-body-size." : "Send less.",
  });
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
