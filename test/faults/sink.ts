import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Records } from "./checker/records.ts";

export interface Call {
  task: "first" | "last";
  node: string;
  taskRun: string;
  text: string;
}

export type Sink = Awaited<ReturnType<typeof startSink>>;

/** The outside world that every flow's tasks call. It writes down each call, and answers with the call's number. */
export async function startSink(records: Records) {
  const calls = new EventEmitter<{ call: [Call] }>().setMaxListeners(0);

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const call = readCall(request, Buffer.concat(chunks).toString());
      const number = records.add("calls", { ...call, at: Date.now() });
      calls.emit("call", call);
      // A fault that waited for this call strikes first, so the task is in flight for certain.
      setImmediate(() => response.end(String(number)));
    });
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    cut: (): void => server.closeAllConnections(),

    /** The next call that matches, before it is answered. Undefined if none comes in time. */
    nextCall(matches: (call: Call) => boolean, withinMs: number): Promise<Call | undefined> {
      return new Promise((resolve) => {
        const settle = (call?: Call): void => {
          clearTimeout(timer);
          calls.off("call", hear);
          resolve(call);
        };
        const hear = (call: Call): void => void (matches(call) && settle(call));
        const timer = setTimeout(settle, withinMs);
        calls.on("call", hear);
      });
    },

    async [Symbol.asyncDispose](): Promise<void> {
      server.close().closeAllConnections();
    },
  };
}

/** A body that text has broken out of is kept as it came, for the checker to find. */
function readCall({ url = "" }: IncomingMessage, body: string): Call {
  const query = Object.fromEntries(new URLSearchParams(url.slice("/?".length)));
  try {
    return { ...JSON.parse(body), ...query };
  } catch {
    return { text: body } as Call;
  }
}
