import { type Data, isData, type Value } from "../../model/value.ts";

/** YAML values that remember where they were written, also after spellings and defaults have moved them. */
export type Node = ScalarNode | ListNode | MapNode;

interface Positioned {
  readonly offset: number;
  /** Where the key that holds this value is. */
  readonly keyOffset?: number;
}

export interface ScalarNode extends Positioned {
  readonly kind: "scalar";
  readonly value: Value;
  /** As written, so that `3.10` and `007` keep their zeros where text is wanted. */
  readonly text: string;
}

export interface ListNode extends Positioned {
  readonly kind: "list";
  readonly items: readonly Node[];
}

export interface MapNode extends Positioned {
  readonly kind: "map";
  readonly entries: ReadonlyMap<string, Node>;
}

export type Path = readonly PropertyKey[];

export function toValue(node: Node): Value {
  if (node.kind === "scalar") return node.value;
  return node.kind === "list" ? node.items.map(toValue) : toData(node);
}

export function toData(node: MapNode): Data {
  const data: Data = {};
  for (const [key, child] of node.entries) {
    const value = toValue(child);
    if (key === "__proto__") Object.defineProperty(data, key, { value, enumerable: true });
    else data[key] = value;
  }
  return data;
}

/** A value that the author did not write, such as a default, placed at `offset`. */
export function toNode(value: unknown, offset: number): Node {
  if (Array.isArray(value)) return { kind: "list", offset, items: value.map((item) => toNode(item, offset)) };
  if (!isData(value)) return { kind: "scalar", offset, value: value as Value, text: String(value) };
  const entries = new Map(Object.entries(value).map(([key, child]) => [key, toNode(child, offset)]));
  return { kind: "map", offset, entries };
}

export function isNull(node: Node): boolean {
  return node.kind === "scalar" && node.value === null;
}

export function childOf(node: Node | undefined, step: PropertyKey): Node | undefined {
  if (node?.kind === "map") return node.entries.get(String(step));
  return node?.kind === "list" ? node.items[Number(step)] : undefined;
}

export function nodeAt(node: Node, path: string[]): Node | undefined {
  return path.reduce<Node | undefined>(childOf, node);
}

export function textOf(node: Node | undefined): string | undefined {
  return node?.kind === "scalar" && node.value !== null ? node.text : undefined;
}

/** The node at `path`, or the last one on the way to it. */
export function nearestNode(node: Node, [step, ...rest]: Path): Node {
  const child = step === undefined ? undefined : childOf(node, step);
  return child ? nearestNode(child, rest) : node;
}

export function keepKeys(node: MapNode, keep: (key: string) => boolean): MapNode {
  const entries = new Map<string, Node>();
  for (const [key, child] of node.entries) if (keep(key)) entries.set(key, child);
  return { kind: "map", offset: node.offset, keyOffset: node.keyOffset, entries };
}

/** Maps merge at every depth. Anywhere else `winner` wins, unless it was left empty. */
export function mergeMaps(loser: MapNode, winner: MapNode): MapNode {
  const entries = new Map(loser.entries);
  for (const [key, value] of winner.entries) {
    const other = entries.get(key);
    if (other?.kind === "map" && value.kind === "map") entries.set(key, mergeMaps(other, value));
    else if (!other || !isNull(value)) entries.set(key, value);
  }
  return { ...winner, entries };
}

export function formatPath(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").replace(/^\./, "");
}
