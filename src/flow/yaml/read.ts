import {
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  type ParsedNode,
  parseDocument,
  type Scalar,
  type YAMLMap,
} from "yaml";
import type { Limits } from "../../model/limits.ts";
import { type Value, WholeDecimal } from "../../model/value.ts";
import type { Finding, Problems } from "../problems.ts";
import type { MapNode, Node } from "./nodes.ts";

const QUOTE_IT = 'Put the value in quotes if it holds ": " or " #", or starts with a mark such as {, [, *, !, % or @.';

/** How many times the size limit a flow may be with its aliases or its defaults written out. */
export const UNFOLDING = 2;

const SYNTAX_ADVICE: Partial<Record<ErrorCode, Partial<Finding>>> = {
  TAB_AS_INDENT: {
    problem: "This line is indented with a tab.",
    fix: "Indent with spaces; YAML allows no tabs there.",
  },
  MULTIPLE_DOCS: { problem: "The file holds more than one document.", fix: "Put each flow in a file of its own." },
  BAD_INDENT: { fix: "Line up the keys of one map, and the dashes of one list, in the same column." },
  BAD_DQ_ESCAPE: { fix: "Use single quotes, where a backslash is just a backslash." },
  RESOURCE_EXHAUSTION: { problem: "The YAML is nested too deeply.", fix: "Flatten it." },
};

/** Undefined when the text is not usable YAML; `problems` then says why. */
export function readYaml(text: string, problems: Problems, limits: Limits): Node | undefined {
  const document = parseDocument(text, {
    schema: "core",
    resolveKnownTags: false,
    intAsBigInt: true,
    prettyErrors: false,
    // The library's own check takes quadratic time.
    uniqueKeys: false,
    lineCounter: problems.lines,
  });

  // After the first slip the parser is lost, and what it says about later lines misleads.
  const slip = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (slip) {
    problems.add(slip.pos[0], {
      code: "flow.bad-yaml",
      problem: `This is not valid YAML: ${slip.message}.`,
      fix: `Check the indentation here and on the line before. ${QUOTE_IT}`,
      ...(pastingAdvice(text, slip.pos[0]) ?? SYNTAX_ADVICE[slip.code]),
    });
    return undefined;
  }
  const root = new NodeReader(problems, limits).read(document.contents, 0, 0);
  return problems.hasErrors ? undefined : root;
}

/** What comes along when a flow is copied from a web page or a chat, and is hard to see. */
function pastingAdvice(text: string, offset: number): Partial<Finding> | undefined {
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1)[0] ?? "";
  if (line.startsWith("```"))
    return { problem: "This line is a Markdown fence.", fix: "Remove the lines of backticks around the flow." };
  if (/[^\S \t]/.test(line))
    return {
      problem: "This line holds a no-break space or another unusual one.",
      fix: "Type plain spaces in its place.",
    };
  return undefined;
}

interface Anchor {
  node: Node;
  size: number;
  height: number;
}

class NodeReader {
  private readonly anchors = new Map<string, Anchor>();
  /** Both count what aliases stand for, so that a small file cannot unfold into a huge flow. */
  private size = 0;
  private deepest = 0;

  constructor(
    private readonly problems: Problems,
    private readonly limits: Limits,
  ) {}

  read(yaml: ParsedNode | null, fallbackOffset: number, depth: number): Node {
    const offset = yaml?.range[0] ?? fallbackOffset;
    if (!yaml) return nothing(offset);
    if (isAlias(yaml)) return this.readAlias(yaml.source, offset, depth);
    if (!yaml.anchor) return this.readValue(yaml, offset, depth);

    const { size, deepest } = this;
    if (!this.fits) return nothing(offset);
    this.deepest = depth;
    const node = this.readValue(yaml, offset, depth);
    this.anchors.set(yaml.anchor, { node, size: this.size - size, height: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    return node;
  }

  private readValue(
    yaml: Exclude<ParsedNode, { source: string; resolve: unknown }>,
    offset: number,
    depth: number,
  ): Node {
    if (!this.grow(offset, isScalar(yaml) ? yaml.source.length + 1 : 1, depth)) return nothing(offset);
    if (isMap(yaml)) return this.readMap(yaml, offset, depth);
    if (!isScalar(yaml))
      return { kind: "list", offset, items: yaml.items.map((item) => this.read(item, offset, depth + 1)) };
    return { kind: "scalar", offset, value: scalarValue(yaml), text: yaml.source };
  }

  private readAlias(name: string, offset: number, depth: number): Node {
    const anchor = this.anchors.get(name);
    if (anchor) return this.grow(offset, anchor.size, depth + anchor.height) ? anchor.node : nothing(offset);
    this.problems.add(offset, {
      code: "flow.bad-yaml",
      problem: `*${name} is read as an alias, but no anchor &${name} ends before it.`,
      fix: "Define the anchor first, or put the value in quotes if it is text.",
    });
    return nothing(offset);
  }

  private readMap(yaml: YAMLMap.Parsed, offset: number, depth: number): MapNode {
    const entries = new Map<string, Node>();
    const merged: MapNode[] = [];
    for (const pair of yaml.items) {
      const key = this.read(pair.key, offset, depth);
      const value = this.read(pair.value, key.offset, depth + 1);
      if (!this.fits) break;
      const sources = value.kind === "list" ? value.items : [value];
      if (key.kind !== "scalar") {
        this.problems.add(offset, {
          code: "flow.bad-yaml",
          problem: "YAML reads this as a map inside a map's key. That happens to a value that starts with {{.",
          fix: 'Put the template in quotes: "{{ ... }}".',
        });
      } else if (key.text === "<<" && sources.every((source) => source.kind === "map")) {
        merged.push(...sources);
      } else if (entries.has(key.text)) {
        this.problems.add(key.offset, {
          code: "flow.duplicate-key",
          problem: `"${key.text}" is given twice in this map.`,
          fix: 'Remove one. If a new list item starts here, it needs a "- " in front.',
        });
      } else {
        // What an anchor names is shared, and stands under another key elsewhere.
        const own = isAlias(pair.value) || pair.value?.anchor ? { ...value } : value;
        entries.set(key.text, Object.assign(own, { keyOffset: key.offset }));
      }
    }
    for (const source of merged) {
      for (const [key, value] of source.entries) if (!entries.has(key)) entries.set(key, value);
    }
    return { kind: "map", offset, entries };
  }

  private get fits(): boolean {
    return this.size <= UNFOLDING * this.limits.maxFlowSize && this.deepest <= this.limits.maxJsonDepth;
  }

  /** False once a limit is passed, which is reported the first time. */
  private grow(offset: number, size: number, depth: number): boolean {
    const { maxFlowSize, maxJsonDepth } = this.limits;
    if (!this.fits) return false;
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (this.fits) return true;
    this.problems.add(offset, {
      code: "flow.too-large",
      problem:
        this.deepest > maxJsonDepth
          ? `The YAML is nested more than ${maxJsonDepth} levels deep.`
          : `With its aliases written out, the flow is over ${UNFOLDING * maxFlowSize} bytes.`,
      fix: "Move the repeated or nested part into a subflow or a namespace file.",
    });
    return false;
  }
}

function nothing(offset: number): Node {
  return { kind: "scalar", offset, value: null, text: "" };
}

function scalarValue({ value, source }: Scalar.Parsed): Value {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "number") return value as Value;
  // `.inf` and `.nan` have no form in JSON.
  if (!Number.isFinite(value)) return source;
  return Number.isInteger(value) ? new WholeDecimal(value) : value;
}
