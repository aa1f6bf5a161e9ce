import type { Problems } from "./problems.ts";
import { KEY_SPELLINGS, type MovedKey, TYPE_PREFIX, TYPE_SPELLINGS, type UnhonouredKey } from "./spellings.ts";
import { keepKeys, type MapNode, mergeMaps, type Node, nodeAt, textOf, toNode } from "./yaml/nodes.ts";

const typeRules = TYPE_SPELLINGS.map(([written, current]) => ({
  pattern: new RegExp(`^${written.replaceAll(".", "\\.").replace("*", "(\\w+)")}$`),
  current: current.replace("*", "$1"),
}));

/** The name under which the catalogue would know a type. */
export function currentType(written: string): string {
  if (!written.includes(".")) return written;
  const type = written.startsWith(TYPE_PREFIX) ? written.slice(TYPE_PREFIX.length) : written;
  const rule = typeRules.find(({ pattern }) => pattern.test(type));
  return rule ? type.replace(rule.pattern, rule.current) : type;
}

export interface Subject {
  /** `flow`, `task`, `trigger` or `input`, where one of those fits. */
  kind: string;
  type?: string;
  /** A type that declares a key itself, as a plugin may, means something of its own by it. */
  declares?(key: string): boolean;
}

const keyRules = KEY_SPELLINGS.map((row) => ({ row, targets: [row.on].flat(), path: row.written.split(".") }));

/** Rewrites a map's keys into their current spelling, and drops those that Tripline does not honour. */
export function respell(written: MapNode, subject: Subject, problems: Problems): MapNode {
  let node = written;
  for (const { row, targets, path } of keyRules) {
    const value = node.entries.has(path[0] as string) && nodeAt(node, path);
    if (!value || !targets.some((target) => appliesTo(target, subject))) continue;
    if (targets.includes(subject.kind) && subject.declares?.(row.written)) continue;
    node = without(node, path);
    if ("current" in row) node = move(node, value, row, problems);
    else reportUnhonoured(value, row, problems);
  }
  return node;
}

function appliesTo(target: string, { kind, type }: Subject): boolean {
  return target === kind || target === type || (target.endsWith(".") && type?.startsWith(target) === true);
}

function move(node: MapNode, value: Node, row: MovedKey, problems: Problems): MapNode {
  const path = row.current.split(".");
  const rival = nodeAt(node, path);
  if (rival && !(rival.kind === "map" && value.kind === "map")) {
    problems.addAtKey(value, {
      code: "flow.duplicate-key",
      problem: `"${row.written}" is another spelling of "${row.current}", and both are given.`,
      fix: "Keep one of them.",
    });
  }
  const renamed = row.values?.[textOf(value)?.toUpperCase() ?? ""];
  let moved = withEntry(node, path, renamed ? { ...value, ...toNode(renamed, value.offset) } : value);
  for (const [key, implied] of Object.entries(row.implies ?? {})) {
    moved = withEntry(moved, key.split("."), toNode(implied, value.offset));
  }
  return moved;
}

function reportUnhonoured(value: Node, { written, severity, advice }: UnhonouredKey, problems: Problems): void {
  if (severity === "silent") return;
  problems.addAtKey(value, {
    code: "flow.unsupported-key",
    severity,
    problem: `"${written}" is a Kestra key that Tripline ${severity === "error" ? "does not support" : "ignores"}.`,
    fix: `Remove it. ${advice}`,
  });
}

function without(node: MapNode, [key = "", ...rest]: string[]): MapNode {
  const child = node.entries.get(key);
  if (rest.length === 0 || child?.kind !== "map") return keepKeys(node, (other) => other !== key);
  return { ...node, entries: new Map(node.entries).set(key, without(child, rest)) };
}

/** What is already there wins. */
function withEntry(node: MapNode, path: string[], value: Node): MapNode {
  const { offset, keyOffset } = value;
  const wrap = (child: Node, key: string): Node => ({
    kind: "map",
    offset,
    keyOffset,
    entries: new Map([[key, child]]),
  });
  return mergeMaps(path.reduceRight(wrap, value) as MapNode, node);
}
