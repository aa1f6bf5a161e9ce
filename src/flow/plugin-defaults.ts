import type { Problems } from "./problems.ts";
import { currentType, respell, type Subject } from "./respell.ts";
import { TYPE_PREFIX } from "./spellings.ts";
import { childOf, keepKeys, type MapNode, mergeMaps, type Node, textOf } from "./yaml/nodes.ts";

interface Entry {
  /** A type, or the start of several. */
  type: string;
  values: MapNode;
  forced: boolean;
  /** Keys that were offered to a type, and whether any of those types took them. */
  taken: Map<string, { node: Node; taken: boolean }>;
}

/** A flow's `pluginDefaults`. Entries of the wrong form are passed over here, and reported with the flow's other keys. */
export class PluginDefaults {
  private readonly entries: Entry[] = [];

  constructor(
    written: Node | undefined,
    private readonly problems: Problems,
  ) {
    for (const item of written?.kind === "list" ? written.items : []) {
      const type = textOf(childOf(item, "type"));
      const values = childOf(item, "values");
      const forced = textOf(childOf(item, "forced"))?.toLowerCase() === "true";
      if (type && values?.kind === "map") this.entries.push({ type, values, forced, taken: new Map() });
    }
  }

  /** The map in its current spelling, with its defaults. Of two defaults the first wins, and of two forced the last. */
  apply(written: MapNode, kind: string, knows: (key: string) => boolean, declares?: Subject["declares"]): MapNode {
    const writtenType = textOf(childOf(written, "type")) ?? "";
    const subject = { kind, type: currentType(writtenType), declares };
    const names = [writtenType, subject.type, TYPE_PREFIX + subject.type];
    let node = respell(written, subject, this.problems);
    for (const entry of this.entries) {
      const exact = currentType(entry.type) === subject.type;
      if (!exact && !names.some((name) => name.startsWith(entry.type))) continue;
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
