import type { Limits } from "../../model/limits.ts";
import type { Data } from "../../model/value.ts";
import type { FieldRole } from "../../plugin/fields.ts";
import type { Problems } from "../problems.ts";
import { formatPath, type MapNode, type Node, type Path } from "../yaml/nodes.ts";
import type { Plan } from "./plan.ts";

/** A name that a template reads, with the constant keys after it: `["outputs", "load", "uri"]`. */
export interface Reading {
  readonly path: readonly string[];
  /** The template copes when it is missing. */
  readonly guarded: boolean;
  offset(): number;
}

/** What the templates below one key, or in one task, turn out to do. */
export interface Usage {
  repeatable: boolean;
  /** The top-level names that they read. */
  readonly names: Set<string>;
}

/** The flow being loaded, as far as the compiling of one value needs it. */
export interface Loading {
  readonly problems: Problems;
  readonly limits: Limits;
  readonly variables: Data | undefined;
  /** Every reading in the flow, checked once all its tasks and inputs are known. */
  readonly readings: Reading[];
  /** Compiles what is more than data: a task, a trigger, a condition or a list of inputs. */
  build(kind: "task" | "trigger" | "condition" | "inputs", node: Node, site: Site): Plan;
  /** Applies spellings and `pluginDefaults` to a map with a `type`, such as a task runner. */
  prepare(node: MapNode, knows: (key: string) => boolean): MapNode;
}

/** Where a value is in its flow, and the roles that it inherits from the fields around it. */
export interface Site extends Pick<FieldRole, "place" | "keyPlace" | "templates"> {
  readonly loading: Loading;
  /** For messages: `task "load"`. */
  readonly owner: string;
  /** From the owner down. */
  readonly path: Path;
  /** The owner's keys as written. */
  readonly given: Data;
  readonly usage: Usage;
  /** The key of the nearest map entry, which may decide the place. */
  readonly entryKey?: string;
}

export function newUsage(): Usage {
  return { repeatable: true, names: new Set() };
}

export function below(site: Site, step: PropertyKey): Site {
  // Spelled out, since this runs for every key and a spread is several times slower.
  const { loading, owner, path, given, usage, place, keyPlace, templates, entryKey } = site;
  return { loading, owner, path: [...path, step], given, usage, place, keyPlace, templates, entryKey };
}

/** Starts a sentence: `"retry.interval" of task "load"`. */
export function nameAt({ owner, path }: Pick<Site, "owner" | "path">): string {
  return path.length > 0 ? `"${formatPath(path)}" of ${owner}` : owner.charAt(0).toUpperCase() + owner.slice(1);
}
