import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";
import type { TestApi } from "./http.ts";

/** A connection for what `fetch` will not send. It is closed when the test ends. */
export async function rawConnection(api: TestApi) {
  const socket = connect(Number(new URL(api.url).port), "127.0.0.1").on("error", () => undefined);
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  let received = "";
  socket.on("data", (chunk) => {
    received += chunk;
  });
  const send = (bytes: string | Buffer) => new Promise((sent) => socket.write(bytes, sent));
  return { socket, send, received: () => received };
}

/** Sends the head of a POST to a path below /api/v1. */
export async function rawRequest(api: TestApi, path: string, headers: string) {
  const connection = await rawConnection(api);
  await connection.send(`POST /api/v1${path} HTTP/1.1\r\nhost: test\r\n${headers}\r\n\r\n`);
  return connection;
}
