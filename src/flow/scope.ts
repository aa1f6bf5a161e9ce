import type { FlowKey } from "../model/execution.ts";
import type { Scope, ScopeFunctions, Vault } from "../model/template.ts";
import type { Data, Value } from "../model/value.ts";
import type { Flow } from "./compiled.ts";

/** What the service gives to every template, and how it keeps secrets out of what it shows. */
export interface Surroundings {
  readonly envs: Data;
  functions(flow: Flow): ScopeFunctions;
  mask(text: string): string;
  /** False while `mask` has nothing to hide. */
  hasSecrets(): boolean;
  vault(flow: FlowKey): Vault;
}

/** The names that every template of a flow can read, with or without an execution. */
export function flowVariable(flow: Flow, surroundings: Surroundings, name: string): Value | undefined {
  switch (name) {
    case "flow":
      return { id: flow.id, namespace: flow.namespace, revision: flow.revision, tenantId: "main" };
    case "vars":
      return flow.variables;
    case "envs":
      return surroundings.envs;
    case "labels":
      return flow.labels;
    default:
      return undefined;
  }
}

/** The scope of a trigger's keys. `trigger` is asked for only by a template that reads it. */
export class FlowScope implements Scope {
  constructor(
    private readonly flow: Flow,
    private readonly surroundings: Surroundings,
    private readonly trigger?: () => Data,
  ) {}

  get functions(): ScopeFunctions {
    return this.surroundings.functions(this.flow);
  }

  get(name: string): Value | undefined {
    return name === "trigger" ? this.trigger?.() : flowVariable(this.flow, this.surroundings, name);
  }
}
