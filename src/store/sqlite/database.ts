import { Worker } from "node:worker_threads";
import { TriplineError } from "../../model/problem.ts";
import type { BatchOutcome } from "../batch.ts";
import type { Database, Parameters } from "../dialect.ts";
import { storeUnavailable } from "../store.ts";
import type { Reply, Request, ThreadOptions } from "./protocol.ts";
import { threadUrl } from "./thread-url.ts";

class Thread {
  private readonly worker: Worker;
  private readonly waiting: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  private closed = false;

  // A thread that dies takes the process with it: a restart recovers everything, and limping on would not.
  constructor(options: ThreadOptions) {
    this.worker = new Worker(threadUrl, { workerData: options });
    this.worker.on("message", (reply: Reply) => this.settle(reply));
  }

  ask<Result>(request: Request): Promise<Result> {
    if (this.closed) return Promise.reject(storeUnavailable("the service is stopping"));
    return new Promise((resolve, reject) => {
      this.worker.postMessage(request);
      this.waiting.push({ resolve: resolve as (result: unknown) => void, reject });
    });
  }

  async close(): Promise<void> {
    const closing = this.ask({ type: "close" });
    this.closed = true;
    await closing;
    await this.terminate();
  }

  terminate(): Promise<unknown> {
    return this.worker.terminate();
  }

  private settle(reply: Reply): void {
    const caller = this.waiting.shift();
    if ("result" in reply) {
      caller?.resolve(reply.result);
      return;
    }
    const { code, ...details } = reply.failure;
    caller?.reject(code ? new TriplineError(code, details) : new Error(details.problem));
  }
}

/** Opens the embedded store in `folder`: one thread writes, and another reads. */
export async function openSqlite(folder: string): Promise<Database> {
  // The threads start side by side, but only the writer can make the file.
  const writer = new Thread({ folder, role: "writer" });
  const reader = new Thread({ folder, role: "reader" });
  try {
    await writer.ask({ type: "open" });
    await reader.ask({ type: "open" });
  } catch (error) {
    await Promise.all([writer.terminate(), reader.terminate()]);
    throw error;
  }

  async function queryEach<Row>(sql: string, parameterSets: Parameters[]): Promise<Row[]> {
    if (parameterSets.length === 0) return [];
    return reader.ask({ type: "query", sql, parameterSets });
  }

  return {
    shared: false,
    // With one waiting in its port, the writer need not wait for this thread between batches.
    batchesInFlight: 2,
    read: { queryEach, query: (sql, parameters = {}) => queryEach(sql, [parameters]) },
    commit: (batch) => writer.ask<BatchOutcome>({ type: "commit", batch }),
    async close() {
      await reader.close();
      await writer.close();
    },
  };
}
