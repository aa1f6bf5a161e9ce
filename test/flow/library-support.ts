import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { flowRecords } from "../../src/app/flow-records.ts";
import { Library } from "../../src/flow/library.ts";
import { systemClock } from "../../src/model/clock.ts";
import { Store } from "../../src/store/store.ts";
import { builtIn } from "./support.ts";

export const flowText = (id: string, message = "one") =>
  `id: ${id}\nnamespace: test\ntasks:\n  - id: log\n    type: core.log.Log\n    message: ${message}\n`;

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A library on a store of its own, as one node has. It stops with the test, or sooner by `stop`. */
export async function startLibrary(
  database,
  folder: string | undefined,
  { clock = systemClock, catalogue = builtIn } = {},
) {
  const store = new Store(database, clock);
  await store.join();
  const logged = [];
  const log = (_fields, message) => logged.push(message);
  const logger = { debug: log, info: log, warn: log, error: log };
  const library = new Library({ records: flowRecords(store), catalogue, clock, logger, folder });
  await library.start();

  let stopping: Promise<void> | undefined;
  const stop = () => {
    stopping ??= library
      .stop()
      .then(() => store.commit({ kind: "leave" }))
      .then(() => store.close());
    return stopping;
  };
  onTestFinished(stop);
  /** The revision of each flow, by id. */
  const revisions = () => Object.fromEntries([...library.all()].map(({ id, revision }) => [id, revision]));
  return { library, stop, logged, revisions, eventually: () => expect.poll(revisions, { timeout: 15_000 }) };
}
