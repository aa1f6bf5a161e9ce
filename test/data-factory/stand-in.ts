import type { ServerResponse } from "node:http";
import { type ReceivedRequest, startHttpServer } from "../support/http-server.ts";

export function answer(response: ServerResponse, code: number, body: object) {
  response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Data Factory has no emulator. Every run has `status`, and `interfere` may answer first by returning true. */
export async function startFactory(status = "Succeeded") {
  const starts: ReceivedRequest[] = [];
  const state = { status, interfere: (_response: ServerResponse, _request: ReceivedRequest): unknown => false };
  const { url, requests } = await startHttpServer((response, request) => {
    const isStart = request.url.includes("/createRun?");
    if (isStart) starts.push(request);
    if (state.interfere(response, request)) return;
    const message = state.status === "Failed" ? "The copy found no table." : "";
    answer(response, 200, isStart ? { runId: `run-${starts.length}` } : { status: state.status, message });
  });
  return Object.assign(state, { requests, starts, connection: { endpoint: url, accessToken: "the-token" } });
}
