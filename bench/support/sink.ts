import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { onMessages } from "./wire.ts";

const OK = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}";

export interface Sink extends Disposable {
  url: string;
  /** Replace it to see each request's body. */
  onBody: (body: string) => void;
}

/** Where the last task of a measured flow sends its POST. */
export async function startSink(): Promise<Sink> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    onMessages(socket, (_head, body) => {
      socket.write(OK);
      sink.onBody(body);
    });
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  const sink: Sink = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    onBody() {},
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return sink;
}
