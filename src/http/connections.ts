import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Reply } from "./reply.ts";

export const TOO_MANY_CONNECTIONS: Reply = {
  status: 503,
  headers: { "retry-after": "1", connection: "close" },
  body: JSON.stringify({
    code: "request.too-many-connections",
    message: "Too many requests are waiting for their answers. Send it again in a moment, or raise --max-connections.",
  }),
};

/** Keeps connections to a number. A new one takes the place of the one that has kept us waiting longest. */
export class Connections {
  /** With the response under way, if any, in the order of their latest requests. */
  private readonly open = new Map<Socket, ServerResponse | undefined>();

  constructor(private readonly most: number) {}

  /** None could make way for the newest, since all are waiting for their answers. */
  get areTooMany(): boolean {
    return this.open.size > this.most;
  }

  add(socket: Socket): void {
    if (this.open.size >= this.most) this.closeSlowest();
    this.open.set(socket, undefined);
    socket.on("close", () => this.open.delete(socket));
  }

  noteRequest(socket: Socket, response: ServerResponse): void {
    if (!this.open.delete(socket)) return;
    this.open.set(socket, response);
    // An idle connection must not keep its last request's body in memory.
    response.on("finish", () => {
      if (this.open.get(socket) === response) this.open.set(socket, undefined);
    });
  }

  private closeSlowest(): void {
    for (const [socket, response] of this.open) {
      const waitsForUs = response?.req.complete && !response.writableEnded;
      if (waitsForUs) continue;
      this.open.delete(socket);
      socket.destroy();
      return;
    }
  }
}
