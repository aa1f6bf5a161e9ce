export interface BatchBounds<Item> {
  maxItems?: number;
  /** An item that is larger goes alone, for the service to take or refuse. */
  maxBytes?: number;
  sizeOf?(item: Item): number;
}

/** Consecutive runs of items, each as long as fits in one request. */
export async function* boundedBatches<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  { maxItems = Infinity, maxBytes = Infinity, sizeOf }: BatchBounds<Item>,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    const size = sizeOf?.(item) ?? 0;
    if (batch.length === maxItems || (batch.length > 0 && bytes + size > maxBytes)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
