import { printRows } from "../model/rows.ts";
import type { Value } from "../model/value.ts";
import type { EventFiles } from "../plugin/ports.ts";
import type { SourceEvent } from "../plugin/trigger.ts";

/** An event whose data is a row file's `uri` and its number of rows. With no rows there is neither event nor file. */
export async function rowFileEvent(
  files: EventFiles,
  rows: Iterable<Value> | AsyncIterable<Value>,
  countName: string,
): Promise<SourceEvent | undefined> {
  let count = 0;
  async function* counted(): AsyncGenerator<Value> {
    for await (const row of rows) {
      count++;
      yield row;
    }
  }
  const chunks = printRows(counted());
  const first = await chunks.next();
  if (first.done) return undefined;

  async function* allChunks(): AsyncGenerator<string> {
    yield first.value;
    yield* chunks;
  }
  const id = files.newEventId();
  const { uri } = await files.write(id, "messages.ion", allChunks());
  return { id, data: { [countName]: count, uri } };
}

/** One INVALID event that keeps all that a poll could not decode, or none if there was nothing. */
export async function undecodedEvents(
  files: EventFiles,
  undecoded: { value: Value; error?: string }[],
  countName: string,
): Promise<SourceEvent[]> {
  const event = await rowFileEvent(
    files,
    undecoded.map(({ value }) => value),
    countName,
  );
  const reason = `${undecoded.length} of a poll's messages could not be decoded. ${undecoded[0]?.error}`;
  return event ? [{ ...event, refusal: { outcome: "INVALID", reason } }] : [];
}
