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
  private constructor(options: ThreadOptions) {
    this.worker = new Worker(threadUrl, { workerData: options });
    this.worker.on("message", (reply: Reply) => this.settle(reply));
  }

  static async open(options: ThreadOptions): Promise<Thread> {
    const thread = new Thread(options);
    try {
      await thread.ask({ type: "open" });
      return thread;
    } catch (error) {
      await thread.worker.terminate();
      throw error;
    }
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
    await this.worker.terminate();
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
  const writer = await Thread.open({ folder, role: "writer" });
  let reader: Promise<Thread> | undefined;

  async function queryEach<Row>(sql: string, parameterSets: Parameters[]): Promise<Row[]> {
    if (parameterSets.length === 0) return [];
    reader ??= Thread.open({ folder, role: "reader" });
    return (await reader).ask({ type: "query", sql, parameterSets });
  }

  return {
    shared: false,
    read: { queryEach, query: (sql, parameters = {}) => queryEach(sql, [parameters]) },
    commit: (batch) => writer.ask<BatchOutcome>({ type: "commit", batch }),
    async close() {
      await (await reader)?.close();
      await writer.close();
    },
  };
}
