import type { IncomingMessage, ServerResponse } from "node:http";
import { TriplineError } from "../model/problem.ts";
import type { Arriving, Room } from "./room.ts";

/** A sender has stalled when it takes longer than this over each further stretch of bytes. */
const STALL_MS = 2000;
const STRETCH_BYTES = 64 * 1024;

const LARGE_BYTES = 4 * 1024 * 1024;

/** A chunk costs far more than its bytes when it has only a few, so this many are joined into one. */
const MOST_LOOSE_CHUNKS = 1024;

/** One request's body. Its bytes take up room from when they arrive until `release`, which must always follow. */
export class Body implements Arriving {
  size = 0;
  /** Lets the next large body go ahead. */
  endTurn: (() => void) | undefined;
  private bytes: Promise<Buffer> | undefined;
  private refuse: ((error: TriplineError) => void) | undefined;
  private chunks: Buffer[] = [];
  private joinedChunks = 0;
  private nextStretch = 0;
  private stretchBeganAt = 0;

  constructor(
    private readonly room: Room,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  get isStalled(): boolean {
    return performance.now() - this.stretchBeganAt > STALL_MS;
  }

  read(maxBytes = Infinity): Promise<Buffer> {
    this.bytes ??= new Promise((resolve, reject) => {
      const { room, request } = this;
      const limit = Math.min(maxBytes, room.maxBodySize);
      const wholeSize = Number(request.headers["content-length"] ?? limit);
      if (wholeSize > limit) throw tooLarge(limit, room);
      if (request.destroyed) throw cutShort();
      if (request.headers.expect) this.response.writeContinue();

      this.refuse = reject;
      request.on("data", (chunk: Buffer) => this.receive(chunk, wholeSize));
      request.on("end", () => this.handOver(resolve));
      request.on("error", () => reject(cutShort()));
    });
    return this.bytes;
  }

  /** Takes more room, for what the body inflates to. */
  hold(bytes: number): void {
    if (!this.room.take(bytes, Infinity)) throw noRoom();
    this.size += bytes;
  }

  turnAway(reason: TriplineError = noRoom()): void {
    this.refuse?.(reason);
    this.release();
  }

  release(): void {
    this.room.arriving.delete(this);
    this.room.giveBack(this.size);
    this.size = 0;
    this.chunks = [];
    this.refuse = undefined;
    this.endTurn?.();
  }

  private receive(chunk: Buffer, wholeSize: number): void {
    // The rest of a refused body is read and dropped, so that the sender gets to see the refusal.
    if (!this.refuse) return;
    const { room, chunks } = this;
    const size = this.size + chunk.length;
    // Or it might have to make way for itself.
    room.arriving.delete(this);
    if (size > wholeSize) this.turnAway(tooLarge(wholeSize, room));
    else if (!room.take(chunk.length, wholeSize)) this.turnAway();
    else {
      this.size = size;
      chunks.push(chunk);
      if (size < wholeSize) this.awaitMore();
    }
  }

  private awaitMore(): void {
    const { chunks, size } = this;
    this.room.arriving.add(this);
    if (size >= this.nextStretch) {
      this.nextStretch = size + STRETCH_BYTES;
      this.stretchBeganAt = performance.now();
    }
    if (chunks.length - this.joinedChunks < MOST_LOOSE_CHUNKS) return;
    this.joinedChunks = chunks.push(Buffer.concat(chunks.splice(this.joinedChunks)));
  }

  private handOver(resolve: (bytes: Buffer) => void): void {
    const { chunks, room } = this;
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    room.arriving.delete(this);
    this.chunks = [];
    if (bytes.length < LARGE_BYTES) resolve(bytes);
    else {
      room.awaitTurn((end) => {
        this.endTurn = end;
        resolve(bytes);
      });
    }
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
    problem: "Too many large or slow bodies are arriving at once.",
    fix: "Nothing was stored. Send it again in a moment.",
  });
}

function cutShort(): TriplineError {
  return new TriplineError("request.cut-short", { problem: "The connection closed before the body ended." });
}
