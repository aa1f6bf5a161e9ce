import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { Fault } from "../errors.ts";

// jq is a whole language and its programs may never end, so it runs in a thread that can be stopped.

const DEADLINE_SECONDS = 5;

// Given as text because it is the same few lines whether we run from the sources or from the bundle.
const THREAD_SOURCE = `
  const { parentPort, workerData } = require("node:worker_threads");
  require(workerData).loadJq().then((jq) => {
    parentPort.on("message", ({ input, program }) => {
      const start = performance.now();
      const result = jq.raw(input, program, ["--compact-output"]);
      parentPort.postMessage({ ...result, milliseconds: performance.now() - start });
    });
    parentPort.postMessage("ready");
  });
`;

export interface JqResult {
  /** One JSON value on each line. */
  stdout: string;
  stderr: string;
  exitCode: number;
  milliseconds: number;
}

let thread: Worker | undefined;
let lastInLine: Promise<unknown> = Promise.resolve();

/** Programs take turns, so that each has the whole of its deadline. */
export function runJq(input: string, program: string): Promise<JqResult> {
  const result = lastInLine.then(() => runNow(input, program));
  lastInLine = result.then(forget, forget);
  return result;
}

function forget(): void {}

async function startThread(): Promise<Worker> {
  const workerData = createRequire(import.meta.url).resolve("jq-wasm");
  const worker = new Worker(THREAD_SOURCE, { eval: true, workerData, env: {}, execArgv: [] });
  await once(worker, "message");
  return worker;
}

async function runNow(input: string, program: string): Promise<JqResult> {
  thread ??= await startThread();
  const worker = thread;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), DEADLINE_SECONDS * 1000);
  try {
    worker.postMessage({ input, program });
    const [result] = await once(worker, "message", { signal: deadline.signal });
    return result;
  } catch {
    thread = undefined;
    await worker.terminate();
    const problem = deadline.signal.aborted
      ? `jq did not finish within ${DEADLINE_SECONDS} seconds.`
      : "jq ran out of memory.";
    throw new Fault(problem, "Simplify the program, or use a script task.", "limit");
  } finally {
    clearTimeout(timer);
    worker.unref();
  }
}
