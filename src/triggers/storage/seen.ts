import { type StoredObject, versionOf } from "../../connectors/object-store/object-store.ts";
import type { Mark, MarkChange } from "../../model/event.ts";
import type { Marks } from "../../plugin/ports.ts";

/**
 * What a trigger remembers of one key. Every change to it names the value that it replaces, so of two looks that
 * disagree only one is stored, and the other looks again.
 */
export interface Seen {
  /**
   * - `present`: this version has been dealt with.
   * - `empty`: the object has never had content, so its first content is a CREATE.
   * - `leaving`: we are moving or deleting it, so its absence is no DELETE.
   * - `gone`: kept a while, so that a look made before the delete cannot bring the object back.
   */
  state: "present" | "empty" | "leaving" | "gone";
  /** Empty once it is gone. */
  version: string;
  /** The last event that could have run it; for `gone`, the time of its going. */
  note: string;
}

const OBJECT = "o/";
const LAST_CHARACTER = "\u{10ffff}";
const PAGE_SIZE = 2000;

export function readSeen(mark: string | undefined): Seen | undefined {
  if (mark === undefined) return undefined;
  const [version = "", state, note = ""] = mark.split("\t");
  return { version, state: state as Seen["state"], note };
}

/** The question that an unchanged listing asks of every object, so it does not parse the mark. */
export function isSeen(mark: string | undefined, object: StoredObject): boolean {
  return mark?.startsWith(`${versionOf(object)}\t`) ?? false;
}

/** The object as it was last seen. */
export function lastSeen(key: string, { version }: Seen): StoredObject {
  const [size, modifiedAt, ...etag] = version.split("/");
  return { key, size: Number(size), modifiedAt: Number(modifiedAt), etag: etag.join("/") };
}

export function gone(now: number): Seen {
  return { state: "gone", version: "", note: String(now) };
}

/** Replaces `mark`, if that is still what is stored. Null forgets the key. */
export function remember(key: string, mark: string | undefined, seen: Seen | null): MarkChange {
  return { key: OBJECT + key, expect: mark ?? null, value: seen && `${seen.version}\t${seen.state}\t${seen.note}` };
}

/** Keys with `after < key <= through`. */
export interface KeyRange {
  after: string;
  through: string;
}

/** Every key that starts with `prefix`, except `prefix` itself. */
export function rangeBelow(prefix: string): KeyRange {
  return { after: prefix, through: prefix + LAST_CHARACTER };
}

/** A trigger's marks, by object key. */
export class SeenObjects {
  constructor(private readonly marks: Marks) {}

  async get(keys: string[]): Promise<Map<string, string>> {
    if (keys.length === 0) return new Map();
    const found = await this.marks.get(keys.map((key) => OBJECT + key));
    return new Map([...found].map(([key, mark]) => [key.slice(OBJECT.length), mark]));
  }

  async *pages({ after, through }: KeyRange): AsyncGenerator<Mark[]> {
    let from: string | undefined = OBJECT + after;
    while (from !== undefined) {
      const page: Mark[] = await this.marks.range({ after: from, through: OBJECT + through, limit: PAGE_SIZE });
      from = page[PAGE_SIZE - 1]?.key;
      yield page.map(({ key, value }) => ({ key: key.slice(OBJECT.length), value }));
    }
  }

  /** Cuts a range into consecutive ones that each hold `size` marks. */
  async *split({ after, through }: KeyRange, size: number): AsyncGenerator<KeyRange> {
    let start = after;
    for (;;) {
      const [last] = await this.marks.range({
        after: OBJECT + start,
        through: OBJECT + through,
        skip: size - 1,
        limit: 1,
      });
      const end = last?.key.slice(OBJECT.length) ?? through;
      yield { after: start, through: end };
      if (!last) return;
      start = end;
    }
  }
}
