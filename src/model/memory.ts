import { getHeapStatistics } from "node:v8";

/** Node sizes its heap by the memory of the machine or container, unless `--max-old-space-size` says otherwise. */
export const HEAP_BYTES: number = getHeapStatistics().heap_size_limit;
