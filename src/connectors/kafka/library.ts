// The one file that loads kafkajs, and mends what it gets wrong. Its version is pinned, which makes that safe.
import { createRequire } from "node:module";
import type * as KafkaJs from "kafkajs";
import { codecs } from "./compression.ts";

export type Library = typeof KafkaJs;

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

let library: Library | undefined;

export function loadKafkaJs(): Library {
  if (library) return library;
  const require = createRequire(import.meta.url);
  const loaded: Library = require("kafkajs");
  for (const [name, codec] of Object.entries(codecs)) {
    loaded.CompressionCodecs[loaded.CompressionTypes[name as keyof typeof codecs]] = () => codec;
  }

  // With nothing to send, it re-arms a timer of a negative length for ever. Queuing a request arms the timer anyway.
  const queue: RequestQueue = require("kafkajs/src/network/requestQueue/index.js").prototype;
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
    if (this.pending.length > 0) schedule.call(this);
  };
  library = loaded;
  return loaded;
}
