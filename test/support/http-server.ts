import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface ReceivedRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  body: string;
}

type Answer = (response: ServerResponse, request: ReceivedRequest) => unknown;

/** A server on loopback that records its requests, and closes when the test ends. */
export async function startHttpServer(
  answer: Answer = (response) => response.end("ok"),
  server: Server = createServer(),
) {
  const requests: ReceivedRequest[] = [];
  server.on("request", async (incoming, response) => {
    const { method = "", url = "", headers } = incoming;
    const bytes = await buffer(incoming);
    const request = { method, url, headers, bytes, body: bytes.toString() };
    requests.push(request);
    answer(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}

/** Gives the URL of a server whose certificate nobody trusts. */
export async function startTlsServer({ saveCertificateAs = "" } = {}) {
  const make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -";
  const pem = execFileSync("openssl", make.split(" "), { stdio: "pipe" });
  if (saveCertificateAs) writeFileSync(saveCertificateAs, pem);
  const { port } = await startHttpServer(undefined, createTlsServer({ key: pem, cert: pem }));
  return `https://127.0.0.1:${port}`;
}
