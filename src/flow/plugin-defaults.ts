import type { Finding, Problems } from "./problems.ts";
import { currentType, respell, type Subject } from "./respell.ts";
import { TYPE_PREFIX } from "./spellings.ts";
import { childOf, keepKeys, type MapNode, mergeMaps, type Node, textOf } from "./yaml/nodes.ts";

/** What a value counts for besides its text: compiling one takes as long as reading this many characters. */
const VALUE_COST = 30;

/** Ends the loading. Going on without the defaults would blame each task for the keys that they hold. */
export class TooManyDefaults extends Error {
  readonly finding: Finding = {
    code: "flow.too-large",
    problem: "With these defaults written out for every type that gets them, the flow is too large.",
    fix: "Give them to fewer types, or move their text into variables or namespace files.",
  };

  constructor(readonly offset: number) {
    super();
  }
}

interface Entry {
  /** A type, or the start of several. */
  type: string;
  current: string;
  values: MapNode;
  size: number;
  forced: boolean;
  /** Keys that were offered to a type, and whether any of those types took them. */
  taken: Map<string, { node: Node; taken: boolean }>;
}

/** A flow's `pluginDefaults`. Entries of the wrong form are passed over here, and reported with the flow's other keys. */
export class PluginDefaults {
  private readonly entries: Entry[] = [];
  private readonly entriesByType = new Map<string, Entry[]>();

  constructor(
    written: Node | undefined,
    private readonly problems: Problems,
    /** How much they may add to the flow in all, since each use is compiled anew. */
    private room: number,
  ) {
    for (const item of written?.kind === "list" ? written.items : []) {
      const type = textOf(childOf(item, "type"));
      const values = childOf(item, "values");
      const forced = textOf(childOf(item, "forced"))?.toLowerCase() === "true";
      if (!type || values?.kind !== "map") continue;
      this.entries.push({ type, current: currentType(type), values, size: sizeOf(values), forced, taken: new Map() });
    }
  }

  /** The map in its current spelling, with its defaults. Of two defaults the first wins, and of two forced the last. */
  apply(written: MapNode, kind: string, knows: (key: string) => boolean, declares?: Subject["declares"]): MapNode {
    const writtenType = textOf(childOf(written, "type")) ?? "";
    const subject = { kind, type: currentType(writtenType), declares };
    let node = respell(written, subject, this.problems);
    for (const entry of this.entriesFor(writtenType, subject.type)) {
      this.room -= entry.size;
      if (this.room < 0) throw new TooManyDefaults(entry.values.offset);
      const exact = entry.current === subject.type;
      const offered = respell(entry.values, subject, this.problems);
      // An entry for a whole family may hold keys that only some of its types have.
      const values = exact ? offered : keepKeys(offered, knows);
      for (const [key, value] of offered.entries) {
        if (!entry.taken.get(key)?.taken) entry.taken.set(key, { node: value, taken: values.entries.has(key) });
      }
      node = entry.forced ? { ...mergeMaps(node, values), offset: node.offset } : mergeMaps(values, node);
    }
    return node;
  }

  private entriesFor(writtenType: string, current: string): Entry[] {
    const names = [writtenType, current, TYPE_PREFIX + current];
    const fits = (entry: Entry): boolean =>
      entry.current === current || names.some((name) => name.startsWith(entry.type));
    return this.entriesByType.getOrInsertComputed(writtenType, () => this.entries.filter(fits));
  }

  reportUnusedKeys(): void {
    for (const { type, taken: keys } of this.entries) {
      for (const [key, { node, taken }] of keys) {
        if (taken) continue;
        this.problems.addAtKey(node, {
          code: "flow.unused-default",
          severity: "warning",
          problem: `None of this flow's "${type}" types has a key "${key}", so this default does nothing.`,
          fix: "Remove it, or correct its spelling.",
        });
      }
    }
  }
}

function sizeOf(node: Node): number {
  if (node.kind === "scalar") return VALUE_COST + node.text.length;
  let size = VALUE_COST;
  for (const child of node.kind === "list" ? node.items : node.entries.values()) size += sizeOf(child);
  if (node.kind === "map") for (const key of node.entries.keys()) size += key.length;
  return size;
}
