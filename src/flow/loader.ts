import type { z } from "zod";
import type { Limits } from "../model/limits.ts";
import type { Data } from "../model/value.ts";
import type { AnyDefinition, Catalogue } from "../plugin/catalogue.ts";
import type { ConfigProblem } from "../plugin/definition.ts";
import { compileCondition } from "./compile-condition.ts";
import { compileTask } from "./compile-task.ts";
import { compileTrigger } from "./compile-trigger.ts";
import type { Config, Rendered, Task, Trigger } from "./compiled.ts";
import { compileConfig, refuse } from "./config/compile.ts";
import { mismatch } from "./config/explain.ts";
import { constant, FAILED, type Plan } from "./config/plan.ts";
import { type Loading, nameAt, newUsage, type Reading, type Site } from "./config/site.ts";
import { compileInputForm } from "./inputs/form.ts";
import { commonKeysOf, type Kind, kindOf } from "./kinds.ts";
import { PluginDefaults } from "./plugin-defaults.ts";
import type { Problems } from "./problems.ts";
import { currentType } from "./respell.ts";
import { unsupportedType } from "./unsupported.ts";
import { childOf, keepKeys, type MapNode, type Node, nearestNode, textOf, toData, toValue } from "./yaml/nodes.ts";
import { UNFOLDING } from "./yaml/read.ts";

const DEEPEST_NESTING = 100;

/** A task, trigger or condition whose type is known, in its current spelling and with its defaults. */
export interface Step<Definition extends AnyDefinition, Keys extends z.ZodObject> {
  readonly node: MapNode;
  readonly definition: Definition;
  /** The keys that all of its kind have. */
  readonly common: z.output<Keys>;
  readonly config: Rendered<Config>;
  /** The type's own keys. */
  readonly ownNode: MapNode;
  /** The top-level names that its own keys read. */
  readonly reads: ReadonlySet<string>;
  readonly ownReadings: Reading[];
}

/** What one flow's tasks, triggers and conditions share while they are compiled. */
export class Loader implements Loading {
  readonly readings: Reading[] = [];
  readonly defaults: PluginDefaults;
  readonly variables: Data | undefined;
  /** By id, also those that have errors. The definition is undefined when the type is unknown. */
  readonly tasks = new Map<string, { offset: number; definition: AnyDefinition | undefined }>();
  readonly triggers: Loader["tasks"] = new Map();
  readonly compiledTriggers: Trigger[] = [];
  readonly triggerNodes: MapNode[] = [];
  /** The state keys of the time triggers. */
  readonly cursorKeys = new Set<string>();
  /** Takes each task as it is compiled, for the task around it. */
  parent: { node: Node; branches: Map<string, Task[]> } | undefined;

  private depth = 0;

  constructor(
    readonly root: MapNode,
    private readonly catalogue: Catalogue,
    readonly problems: Problems,
    readonly limits: Limits,
  ) {
    this.defaults = new PluginDefaults(childOf(root, "pluginDefaults"), problems, UNFOLDING * limits.maxFlowSize);
    const variables = childOf(root, "variables");
    this.variables = variables?.kind === "map" ? toData(variables) : undefined;
  }

  build(kind: Kind | "inputs", node: Node, site: Site): Plan {
    if (kind === "inputs") return compileInputForm(node, site);
    if (node.kind !== "map")
      return refuse(node, site, {
        ...mismatch(`a ${kind}`, toValue(node)),
        fix: `Write a map with the ${kind}'s "type" and keys.`,
      });
    if (this.depth >= DEEPEST_NESTING) {
      const fix = "Flatten it. If pluginDefaults put it here, they must not give a type more of its own kind.";
      return refuse(node, site, { problem: `is nested more than ${DEEPEST_NESTING} ${kind}s deep.`, fix });
    }
    this.depth++;
    const built = COMPILERS[kind](node, site, this);
    this.depth--;
    if (built && kind === "trigger") this.compiledTriggers.push(built as Trigger);
    return built ? constant(built) : FAILED;
  }

  prepare(node: MapNode, knows: (key: string) => boolean): MapNode {
    return this.defaults.apply(node, "nested", knows);
  }

  siteFor(owner: string, given: Data): Site {
    return { loading: this, owner, path: [], given, usage: newUsage() };
  }

  /** Undefined when it has errors, which are then reported. */
  compileStep<Definition extends AnyDefinition, Keys extends z.ZodObject>(
    kind: Kind,
    written: MapNode,
  ): Step<Definition, Keys> | undefined {
    const name = textOf(childOf(written, kind === "condition" ? "type" : "id"));
    const owner = name === undefined ? `this ${kind}` : `${kind} "${name}"`;
    const definition = this.definitionOf(kind, written, owner) as Definition | undefined;
    if (kind !== "condition") this.register(kind, written, definition);
    if (!definition) return undefined;

    const commonKeys = commonKeysOf(definition);
    const isOwn = (key: string): boolean => Object.hasOwn(definition.config.shape, key);
    const isCommon = (key: string): boolean => Object.hasOwn(commonKeys.shape, key);
    const node = this.defaults.apply(written, kind, (key) => isOwn(key) || isCommon(key), isOwn);
    const given = toData(node);
    const site = this.siteFor(owner, given);

    const ownNode = keepKeys(node, (key) => !isCommon(key));
    const earlierReadings = this.readings.length;
    const own = compileConfig(ownNode, definition.config, site, Object.keys(commonKeys.shape));
    const ownReadings = this.readings.slice(earlierReadings);
    const common = compileConfig(keepKeys(node, isCommon), commonKeys, {
      ...site,
      usage: newUsage(),
      templates: "refused",
    });
    this.runCheck(definition, node, own, given);
    if (!own.rendered || !common.rendered) return undefined;
    return {
      node,
      definition,
      common: common.constants as z.output<Keys>,
      config: own.rendered,
      ownNode,
      reads: site.usage.names,
      ownReadings,
    };
  }

  private definitionOf(kind: Kind, node: MapNode, owner: string): AnyDefinition | undefined {
    const typeNode = childOf(node, "type");
    const written = textOf(typeNode);
    if (!typeNode || written === undefined) {
      const problem = `${nameAt({ owner, path: [] })} needs a value for "type".`;
      this.problems.add(node.offset, {
        code: "flow.missing-key",
        problem,
        fix: `Add one, such as "type: ${SAMPLE_TYPES[kind]}".`,
      });
      return undefined;
    }
    const definition = this.catalogue.get(currentType(written));
    if (definition && kindOf(definition) === kind) return definition;
    if (definition) {
      const problem = `"${written}" is a ${kindOf(definition)}, not a ${kind}.`;
      this.problems.add(typeNode.offset, {
        code: "flow.wrong-kind",
        problem,
        fix: `Move it to "${kindOf(definition)}s".`,
      });
    } else if (!this.problems.isFull) {
      const available = [...this.catalogue.values()].filter((other) => kindOf(other) === kind).map(({ type }) => type);
      this.problems.add(typeNode.offset, unsupportedType(written, available));
    }
    return undefined;
  }

  private register(kind: "task" | "trigger", node: MapNode, definition: AnyDefinition | undefined): void {
    const idNode = childOf(node, "id");
    const id = textOf(idNode);
    if (!idNode || id === undefined) return;
    const known = kind === "task" ? this.tasks : this.triggers;
    const first = known.get(id);
    if (!first) return void known.set(id, { offset: idNode.offset, definition });
    this.problems.add(Math.max(idNode.offset, first.offset), {
      code: "flow.duplicate-id",
      problem: `The ${kind} id "${id}" is already used on line ${this.problems.locate(Math.min(idNode.offset, first.offset)).line}.`,
      fix: `Give each ${kind} an id of its own.`,
    });
  }

  private runCheck(
    definition: AnyDefinition,
    node: MapNode,
    own: { rendered: unknown; constants: Config },
    given: Data,
  ): void {
    const flow = {
      namespace: textOf(childOf(this.root, "namespace")) ?? "",
      id: textOf(childOf(this.root, "id")) ?? "",
    };
    const report = ({ path, ...finding }: ConfigProblem): void =>
      this.problems.add(nearestNode(node, path).offset, finding);
    try {
      definition.check?.({ config: own.constants, given, flow, report });
    } catch (error) {
      // A check may count on keys whose faults have just been reported.
      if (own.rendered) throw error;
    }
  }
}

const COMPILERS = { task: compileTask, trigger: compileTrigger, condition: compileCondition };
const SAMPLE_TYPES = { task: "core.log.Log", trigger: "core.trigger.Schedule", condition: "core.condition.Expression" };
