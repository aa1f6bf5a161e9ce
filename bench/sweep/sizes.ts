export interface Size {
  name: "small" | "usual" | "tenfold";
  /** In the service, beside those that a case adds. */
  flows: number;
  /** Finished executions in its store. */
  history: number;
  /** Of a body, a file or a value. */
  bytes: number;
  /** In one flow. */
  tasks: number;
  /** Rounds of a loop, records, keys, windows. */
  items: number;
  /** What costs a request each: objects, queue messages, executions acted on in bulk. */
  objects: number;
}

export const SIZES: Size[] = [
  { name: "small", flows: 10, history: 100, bytes: 1_000, tasks: 1, items: 10, objects: 1 },
  { name: "usual", flows: 1_000, history: 5_000, bytes: 1_000_000, tasks: 20, items: 100, objects: 5 },
  { name: "tenfold", flows: 10_000, history: 50_000, bytes: 10_000_000, tasks: 200, items: 1_000, objects: 50 },
];
