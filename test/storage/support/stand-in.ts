import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

type Answer = { status: number; body: string; headers?: object } | undefined;

/** Passes requests on to a real server, except those that `intercept` answers itself. */
export async function interceptor(targetPort: number) {
  const state = {
    port: 0,
    requests: [] as IncomingMessage[],
    intercept: (_request: IncomingMessage): Answer | Promise<Answer> => undefined,
  };
  const server = createServer(async (incoming, outgoing) => {
    state.requests.push(incoming);
    const answer = await state.intercept(incoming);
    if (answer)
      return outgoing
        .writeHead(answer.status, { "content-type": "application/xml", ...answer.headers })
        .end(answer.body);
    const { method, url: path, headers } = incoming;
    const upstream = request({ host: "127.0.0.1", port: targetPort, method, path, headers }, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.headers));
    });
    return incoming.pipe(upstream.on("error", () => outgoing.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  state.port = (server.address() as AddressInfo).port;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return state;
}

export function xml(body: string): Answer {
  return { status: 200, body: `<?xml version="1.0"?>${body}` };
}

export function refusal(status: number, code: string): Answer {
  return {
    status,
    body: `<?xml version="1.0"?><Error><Code>${code}</Code><Message>Refused on purpose.</Message></Error>`,
  };
}
