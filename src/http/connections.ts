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

interface Connection {
  /** The response under way. */
  response: ServerResponse | undefined;
  /** Grows with each connection and request, and so tells which connection was heard from longest ago. */
  heard: number;
}

/** Keeps connections to a number. A new one takes the place of the one that has kept us waiting longest. */
export class Connections {
  private readonly open = new Map<Socket, Connection>();
  private heard = 0;

  constructor(private readonly most: number) {}

  /** None could make way for the newest, since all are waiting for their answers. */
  get areTooMany(): boolean {
    return this.open.size > this.most;
  }

  add(socket: Socket): void {
    if (this.open.size >= this.most) this.closeSlowest();
    this.open.set(socket, { response: undefined, heard: ++this.heard });
    socket.on("close", () => this.open.delete(socket));
  }

  noteRequest(socket: Socket, response: ServerResponse): void {
    const connection = this.open.get(socket);
    if (!connection) return;
    connection.response = response;
    connection.heard = ++this.heard;
    // An idle connection must not keep its last request's body in memory.
    response.on("finish", () => {
      if (connection.response === response) connection.response = undefined;
    });
  }

  private closeSlowest(): void {
    let slowest: Socket | undefined;
    let earliest = Infinity;
    for (const [socket, { response, heard }] of this.open) {
      const waitsForUs = response?.req.complete && !response.writableEnded;
      if (waitsForUs || heard > earliest) continue;
      slowest = socket;
      earliest = heard;
    }
    if (!slowest) return;
    this.open.delete(slowest);
    slowest.destroy();
  }
}
