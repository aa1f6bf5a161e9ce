import { andThen, mapInOrder } from "../../model/maybe.ts";
import { TriplineError } from "../../model/problem.ts";
import type { Scope } from "../../model/template.ts";
import type { Data, MaybePromise } from "../../model/value.ts";
import type { Deferred } from "../../plugin/fields.ts";
import type { Path } from "../yaml/nodes.ts";
import { explainFailure } from "./explain.ts";
import { type Schema, shapeOf } from "./shape.ts";
import { nameAt } from "./site.ts";

// All that runs for each execution is built here, in functions that keep hold of nothing from the loading.

export type Render<T = unknown> = (scope: Scope) => MaybePromise<T>;

/** How to get a value: it is known at load, or rendered each time, or its faults have been reported. */
export type Plan = { kind: "constant"; value: unknown } | { kind: "dynamic"; render: Render } | { kind: "failed" };

export const FAILED: Plan = { kind: "failed" };

export function constant(value: unknown): Plan {
  return { kind: "constant", value };
}

export function dynamic(render: Render): Plan {
  return { kind: "dynamic", render };
}

export function renderOf(plan: Plan): Render {
  if (plan.kind === "dynamic") return plan.render;
  const value = plan.kind === "constant" ? plan.value : undefined;
  return () => value;
}

/** One plan out of several, which is constant when they all are. */
export function combine(plans: Plan[], assemble: (values: unknown[]) => unknown): Plan {
  if (plans.includes(FAILED)) return FAILED;
  if (plans.every((plan) => plan.kind === "constant")) return constant(assemble(plans.map(({ value }) => value)));
  const renders = plans.map(renderOf);
  return dynamic((scope) =>
    andThen(
      mapInOrder(renders, (render) => render(scope)),
      assemble,
    ),
  );
}

export function mapPlan(plan: Plan, convert: (value: never) => unknown): Plan {
  if (plan.kind === "failed") return plan;
  if (plan.kind === "constant") return constant(convert(plan.value as never));
  const { render } = plan;
  return dynamic((scope) => andThen(render(scope) as never, convert));
}

/** Puts the constant fields into `known`, also when another field has failed. */
export function objectPlan(fields: ReadonlyMap<string, Plan>, known: Record<string, unknown> = {}): Plan {
  const templated: { key: string; render: Render }[] = [];
  let failed = false;
  for (const [key, plan] of fields) {
    failed ||= plan.kind === "failed";
    if (plan.kind === "dynamic") templated.push({ key, render: plan.render });
    // Templated keys get their slot now, so that filling in a copy does not change its layout.
    if (key !== "__proto__") known[key] = plan.kind === "constant" ? plan.value : undefined;
  }
  if (failed) return FAILED;
  if (templated.length === 0) return constant(known);

  const fill = (object: Record<string, unknown>, scope: Scope, from: number): MaybePromise<unknown> => {
    for (let index = from; index < templated.length; index++) {
      const { key, render } = templated[index] as (typeof templated)[number];
      const value = render(scope);
      if (value instanceof Promise)
        return value.then((settled) => fill({ ...object, [key]: settled }, scope, index + 1));
      object[key] = value;
    }
    return object;
  };
  return dynamic((scope) => fill({ ...known }, scope, 0));
}

export function deferredPlan(inner: Plan): Plan {
  if (inner.kind === "failed") return inner;
  const render = renderOf(inner);
  if (inner.kind === "constant") return constant(render);
  return dynamic(
    (scope): Deferred<unknown> =>
      (extra, onData) =>
        render(extra || onData ? withNames(scope, extra ?? {}, onData) : scope),
  );
}

/** The same scope with further top-level names. */
export function withNames(scope: Scope, names: Data, onData?: Scope["onData"]): Scope {
  return {
    onData,
    get: (name) => (Object.hasOwn(names, name) ? names[name] : scope.get(name)),
    get functions() {
      return scope.functions;
    },
  };
}

/** Parses what was rendered. An error from either step is given the name of its key. */
export function parsingPlan(render: Render, schema: Schema, owner: string, path: Path): Plan {
  const { bare } = shapeOf(schema);
  const parse = (input: unknown): unknown => {
    if (typeof input === bare) return input;
    const result = schema.safeParse(input);
    if (result.success) return result.data;
    const faults = explainFailure(schema, input);
    throw new TriplineError("flow.bad-value", {
      problem: faults.map((fault) => `${nameAt({ owner, path: [...path, ...fault.path] })} ${fault.problem}`).join(" "),
      fix: faults[0]?.fix,
    });
  };
  return dynamic((scope) => andThen(render(scope), parse));
}

/** Adds the key's name to the errors of a template. */
export function namingErrors(render: Render, owner: string, path: Path): Render {
  const rethrow = (error: unknown): never => {
    if (!(error instanceof TriplineError)) throw error;
    const { code, problem, fix, kind } = error;
    throw new TriplineError(code, {
      problem: `${nameAt({ owner, path })} cannot be rendered: ${problem}`,
      fix,
      kind,
      cause: error,
    });
  };
  return (scope) => {
    try {
      const value = render(scope);
      return value instanceof Promise ? value.catch(rethrow) : value;
    } catch (error) {
      return rethrow(error);
    }
  };
}
