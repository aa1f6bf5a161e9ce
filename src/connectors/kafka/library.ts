// The one file that loads kafkajs, and mends what it gets wrong. Its version is pinned, which makes that safe.
import { createRequire } from "node:module";
import type * as KafkaJs from "kafkajs";
import { codecs } from "./compression.ts";
import { type BatchContext, placeholderFor, type RawRecord } from "./records.ts";

export type Library = typeof KafkaJs;

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

interface Batch extends BatchContext {
  records: RawRecord[];
}

const require = createRequire(import.meta.url);

let library: Library | undefined;

export function loadKafkaJs(): Library {
  if (library) return library;
  const loaded: Library = require("kafkajs");
  for (const [name, codec] of Object.entries(codecs)) {
    loaded.CompressionCodecs[loaded.CompressionTypes[name as keyof typeof codecs]] = () => codec;
  }
  stopIdleTimer();
  showEmptyBatches();
  library = loaded;
  return loaded;
}

/** With nothing to send, it re-arms a timer of a negative length for ever. Queuing a request arms the timer anyway. */
function stopIdleTimer(): void {
  const queue: RequestQueue = require("kafkajs/src/network/requestQueue/index.js").prototype;
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
    if (this.pending.length > 0) schedule.call(this);
  };
}

/**
 * Compaction can leave a batch with no record, which a reader has to step over. kafkajs drops it, and the answer then
 * looks like one whose records are yet to come, as from tiered storage, where stepping on would lose them.
 */
function showEmptyBatches(): void {
  const path = require.resolve("kafkajs/src/protocol/recordBatch/v0/decoder.js");
  const decode: (bytes: unknown) => Promise<Batch> = require(path);
  (require.cache[path] as NodeJS.Module).exports = async (bytes: unknown): Promise<Batch> => {
    const batch = await decode(bytes);
    return batch.records.length > 0 ? batch : { ...batch, records: [placeholderFor(batch)] };
  };
}
