import { getEventListeners } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { HttpClient } from "../../src/connectors/http/client.ts";
import { fetchText } from "../../src/connectors/http/fetch-text.ts";
import { startHttpServer } from "../support/http-server.ts";

function newHost() {
  const client = new HttpClient(1000);
  onTestFinished(() => client[Symbol.asyncDispose]());
  return { shared: () => client };
}

it("leaves nothing on a signal that outlives the request", async () => {
  const { url } = await startHttpServer();
  const { signal } = new AbortController();

  expect(await fetchText(newHost(), { url, method: "GET" }, signal)).toMatchObject({ body: "ok" });
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

it("gives up a request that is under way when the signal aborts", async () => {
  const stopping = new AbortController();
  const { url } = await startHttpServer(() => stopping.abort(new Error("Stopped.")));

  await expect(fetchText(newHost(), { url, method: "GET" }, stopping.signal)).rejects.toThrow("Stopped.");
});
