import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { Fault } from "../errors.ts";

interface ThreadWork {
  /** Begins a message, such as "jq". */
  name: string;
  /** The package that does the work. It is required by path, so it cannot be bundled. */
  library: string;
  /**
   * The source of a function that takes the library and gives the function that answers requests. It is text, so that
   * it is the same whether we run from the sources or from the bundle.
   */
  prepare: string;
  deadlineSeconds: number;
}

export interface Timed<Answer> {
  answer: Answer;
  milliseconds: number;
}

/** For work that may never end. The thread starts on first use, and is replaced when it overruns. */
export class StoppableThread<Request, Answer> {
  private worker: Worker | undefined;
  private lastInLine: Promise<unknown> = Promise.resolve();

  constructor(private readonly work: ThreadWork) {}

  /** Requests take turns, so that each has the whole of its deadline. */
  ask(request: Request): Promise<Timed<Answer>> {
    const result = this.lastInLine.then(() => this.askNow(request));
    this.lastInLine = result.then(forget, forget);
    return result;
  }

  private async askNow(request: Request): Promise<Timed<Answer>> {
    const { name, deadlineSeconds } = this.work;
    this.worker ??= await start(this.work);
    const { worker } = this;
    const deadline = new AbortController();
    // If it is the event loop that was held up, the answer is waiting, and is read before an immediate runs.
    const timer = setTimeout(() => setImmediate(() => deadline.abort()), deadlineSeconds * 1000);
    try {
      worker.postMessage(request);
      const [result] = await once(worker, "message", { signal: deadline.signal });
      return result;
    } catch {
      const why = deadline.signal.aborted ? `did not finish within ${deadlineSeconds} s` : "ran out of memory";
      this.worker = undefined;
      await worker.terminate();
      throw new Fault(`${name} ${why}.`, "Simplify it, or use a script task.", "limit");
    } finally {
      clearTimeout(timer);
      worker.unref();
    }
  }
}

function forget(): void {}

async function start({ library, prepare }: ThreadWork): Promise<Worker> {
  const source = `
    const { parentPort, workerData } = require("node:worker_threads");
    Promise.resolve((${prepare})(require(workerData))).then((respond) => {
      parentPort.on("message", (request) => {
        const start = performance.now();
        parentPort.postMessage({ answer: respond(request), milliseconds: performance.now() - start });
      });
      parentPort.postMessage("ready");
    });`;
  const workerData = createRequire(import.meta.url).resolve(library);
  const worker = new Worker(source, { eval: true, workerData, env: {}, execArgv: [] });
  await once(worker, "message");
  return worker;
}
