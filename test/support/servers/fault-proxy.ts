import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

interface Trap {
  pattern: string | RegExp;
  /** Whether the server gets the matching bytes before the client is cut off. */
  deliver: boolean;
  sprung(): void;
}

export type FaultProxy = Awaited<ReturnType<typeof startFaultProxy>>;

/** Forwards a loopback port to another, until it is told to misbehave. */
export async function startFaultProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  let state: "open" | "cut" | "stalled" = "open";
  let trap: Trap | undefined;

  function link(from: Socket, to: Socket) {
    sockets.add(from);
    from.on("error", () => {});
    from.on("close", () => {
      sockets.delete(from);
      to.end();
    });
    if (state === "stalled") from.pause();
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (state === "cut") return client.resetAndDestroy();
    const upstream = connect({ port: targetPort, host: "127.0.0.1", noDelay: true });
    upstream.on("data", (chunk) => client.write(chunk));
    client.on("data", (chunk) => {
      if (!trap || !chunk.toString("latin1").match(trap.pattern)) return upstream.write(chunk);
      if (trap.deliver) upstream.write(chunk);
      client.destroy();
      trap.sprung();
      trap = undefined;
    });
    link(client, upstream);
    link(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function cut() {
    state = "cut";
    for (const socket of sockets) socket.destroy();
  }

  function setTrap(pattern: string | RegExp, deliver: boolean) {
    return new Promise<void>((sprung) => {
      trap = { pattern, deliver, sprung };
    });
  }

  return {
    port: (server.address() as AddressInfo).port,
    /** Ends every connection and refuses new ones, as when the server is down. */
    cut,
    /** Refuses new connections, and leaves those that are open. */
    refuse() {
      state = "cut";
    },
    /** Keeps and accepts connections but passes nothing, as when packets are lost. */
    stall() {
      state = "stalled";
      for (const socket of sockets) socket.pause();
    },
    /** Ends any of the three. */
    heal() {
      state = "open";
      for (const socket of sockets) socket.resume();
    },
    /** The next request that matches reaches the server, but its client is cut off before the answer. */
    dropAfter: (pattern: string | RegExp) => setTrap(pattern, true),
    /** The next request that matches is lost, along with its connection. */
    dropBefore: (pattern: string | RegExp) => setTrap(pattern, false),
    async [Symbol.asyncDispose]() {
      cut();
      await once(server.close(), "close");
    },
  };
}
