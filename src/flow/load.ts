import { flowKey } from "../model/execution.ts";
import { DEFAULT_LIMITS, type Limits } from "../model/limits.ts";
import type { Problem } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import type { Catalogue } from "../plugin/catalogue.ts";
import { refuseBareExpressions } from "./bare-expressions.ts";
import type { Flow } from "./compiled.ts";
import { compileConfig } from "./config/compile.ts";
import { doubtReadings } from "./doubts.ts";
import { doubtInputs } from "./inputs/doubts.ts";
import { outputRenderer } from "./inputs/outputs.ts";
import { askedInputs, describeInput, sealingResolver } from "./inputs/resolve.ts";
import { secretIds } from "./inputs/secrets.ts";
import { flowKeys } from "./keys/flow.ts";
import { Loader } from "./loader.ts";
import { TooManyDefaults } from "./plugin-defaults.ts";
import { type Finding, Problems } from "./problems.ts";
import { respell } from "./respell.ts";
import type { Salvage } from "./unloadable.ts";
import type { MapNode } from "./yaml/nodes.ts";
import { readYaml } from "./yaml/read.ts";

export interface LoadOptions {
  catalogue: Catalogue;
  /** Named in problems. Left out for a flow that was made through the API. */
  file?: string;
  namespaceFolder?: string;
  revision?: number;
  limits?: Limits;
}

export interface LoadResult {
  /** Undefined when any problem is an error. */
  flow: Flow | undefined;
  /** In the order of the file. */
  problems: Problem[];
  /** What the flow calls itself, where that much could be read, also when it has errors. */
  name?: { namespace: string; id: string };
  /** Set when it has errors, but could be read. */
  salvage?: Salvage;
}

/** Reads, checks and compiles one flow. It needs no secrets and touches nothing outside. */
export function loadFlow(source: string, options: LoadOptions): LoadResult {
  const { catalogue, file, limits = DEFAULT_LIMITS } = options;
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const problems = new Problems(file ?? "flow", text);
  const root = readRoot(text, problems, limits);
  if (!root) return { flow: undefined, problems: problems.list(), name: nameInBrokenYaml(text) };

  let loader: Loader;
  let keys: Partial<FlowKeys>;
  try {
    loader = new Loader(respell(root, { kind: "flow" }, problems), catalogue, problems, limits);
    keys = compileKeys(loader);
  } catch (error) {
    if (!(error instanceof TooManyDefaults)) throw error;
    problems.add(error.offset, error.finding);
    return { flow: undefined, problems: problems.list(), name: nameInBrokenYaml(text) };
  }

  const { namespace, id, labels } = keys;
  return {
    flow: problems.hasErrors ? undefined : assemble(keys as FlowKeys, source, options),
    problems: problems.list(),
    name: namespace !== undefined && id !== undefined ? { namespace, id } : undefined,
    salvage: problems.hasErrors
      ? { triggers: loader.compiledTriggers, variables: loader.variables, labels }
      : undefined,
  };
}

function compileKeys(loader: Loader): Partial<FlowKeys> {
  const site = loader.siteFor("the flow", {});
  const { constants } = compileConfig(loader.root, flowKeys, { ...site, templates: "refused" });
  loader.defaults.reportUnusedKeys();
  refuseBareExpressions(loader.root, ["concurrency.key", "rateLimit.key"], loader.problems);
  doubtReadings(loader, constants.inputs);
  if (constants.inputs) doubtInputs(loader, constants.inputs);
  return constants;
}

export function tooLarge(size: number, { maxFlowSize }: Limits): Finding {
  return {
    code: "flow.too-large",
    problem: `The flow is ${size} bytes long, and the limit is ${maxFlowSize}.`,
    fix: "Move long scripts and data into namespace files, or raise --max-flow-size.",
  };
}

function readRoot(text: string, problems: Problems, limits: Limits): MapNode | undefined {
  const size = Buffer.byteLength(text);
  const stray = text.search(/[\0\uFFFD]/);
  if (size > limits.maxFlowSize) {
    problems.add(0, tooLarge(size, limits));
  } else if (stray >= 0) {
    const line = text.slice(0, stray).split("\n").length;
    problems.add(0, {
      code: "flow.bad-encoding",
      problem: `Line ${line} of the file is not UTF-8 text.`,
      fix: "Save the file as UTF-8.",
    });
  } else {
    const root = readYaml(text, problems, limits);
    if (!root || root.kind === "map") return root;
    problems.add(root.offset, {
      code: "flow.not-a-flow",
      problem: text.trim() === "" ? "The file is empty." : "The file does not hold a map of keys.",
      fix: 'A flow needs "id", "namespace" and "tasks", each at the start of a line.',
    });
  }
  return undefined;
}

function nameInBrokenYaml(text: string): LoadResult["name"] {
  const id = /^id: *["']?([\w.-]+)/m.exec(text)?.[1];
  const namespace = /^namespace: *["']?([\w.-]+)/m.exec(text)?.[1];
  return id && namespace ? { namespace, id } : undefined;
}

type FlowKeys = typeof flowKeys._output;

function assemble(
  keys: FlowKeys,
  source: string,
  { file, namespaceFolder, revision = 1, limits = DEFAULT_LIMITS }: LoadOptions,
): Flow {
  const { inputs, outputs, variables } = keys;
  // Spelled out, since a spread would give each flow a layout of its own, which is slow to make and to read.
  return {
    namespace: keys.namespace,
    id: keys.id,
    description: keys.description,
    disabled: keys.disabled,
    labels: keys.labels,
    concurrency: keys.concurrency,
    rateLimit: keys.rateLimit,
    retry: keys.retry,
    triggers: keys.triggers,
    tasks: keys.tasks,
    errors: keys.errors,
    finally: keys.finally,
    afterExecution: keys.afterExecution,
    key: flowKey(keys.namespace, keys.id),
    revision,
    source,
    file,
    namespaceFolder,
    variables: variables as Data | undefined,
    inputs: inputs.map(describeInput),
    resolveInputs: inputs.length > 0 ? sealingResolver(inputs, limits) : noInputs,
    askInputs: askedInputs.bind(undefined, inputs, limits),
    secrets: { inputs: secretIds(inputs), outputs: secretIds(outputs ?? []) },
    outputs: outputs?.length ? outputRenderer(outputs, limits) : undefined,
  };
}

function noInputs(): undefined {
  return undefined;
}
