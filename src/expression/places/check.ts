import type { Data, Value } from "../../model/value.ts";
import { bindMacroArguments, isRenderCall } from "../compile/nesting.ts";
import { Fault, type Site, TemplateError } from "../errors.ts";
import { FUNCTIONS } from "../library/index.ts";
import { leastTrusted, Origin, originOfPath } from "../origin.ts";
import {
  type Expression,
  type ExpressionOf,
  fixedPath,
  operandsOf,
  type Statement,
  type StatementOf,
  type Tree,
} from "../syntax/ast.ts";
import { parseTemplate } from "../syntax/parse-template.ts";
import { memberOf } from "../values/access.ts";
import type { Given } from "../values/expect.ts";
import { printValue } from "../values/print.ts";
import { type Language, outlineOf, type Slot } from "./language.ts";
import { partsOfJoin } from "./leading-join.ts";

// Rendering finds each value's slot from the text that was really produced, and that is what keeps it safe.
// This check tries the ways through a template beforehand, so that the author hears of a refusal when the flow loads.

/** What one way through a template prints: the author's text, and the tags that print data. */
type Draft = (string | Site)[];
type Origins = Map<string, Origin>;

const MOST_DRAFTS = 32;
const MOST_PIECES = 2000;
const MOST_EXPANSIONS = 50;
/** For the author's text that is not known until it is rendered. It reads as a word, and as a base URL. */
const UNKNOWN_TEXT = "x/x";

export function checkPlacement(tree: Tree, language: Language, variables: Data | undefined): void {
  const firstSlots = new Map<Site, Slot>();
  for (const draft of new Drafter(tree, variables).drafts(tree.body, new Map())) {
    for (const [site, slot] of slotsOf(draft, language)) {
      if (slot.refusal) throw slot.refusal.at(site);
      const other = firstSlots.get(site) ?? slot;
      if (other.name !== slot.name) throw uncertain(other, slot).at(site);
      firstSlots.set(site, slot);
    }
  }
}

function uncertain(first: Slot, second: Slot): Fault {
  const problem = `The value is ${first.name} or ${second.name}, depending on an if or a for before it.`;
  return new Fault(
    problem,
    "Close each quote in the branch or loop that opens it, or move the value into the branches.",
    "unsafe",
  );
}

function slotsOf(draft: Draft, language: Language): [Site, Slot][] {
  const texts: string[] = [];
  const sites: Site[] = [];
  let text = "";
  for (const piece of draft) {
    if (typeof piece === "string") {
      text += piece;
    } else if (language.trustsLeadingValue && sites.length === 0 && text.trim() === "") {
      text = UNKNOWN_TEXT;
    } else {
      texts.push(text);
      sites.push(piece);
      text = "";
    }
  }
  if (sites.length === 0) return [];
  return language.slots(outlineOf([...texts, text])).map((slot, index) => [sites[index] as Site, slot]);
}

/** Each of `firsts` followed by each of `seconds`, or, when those are too many, enough pairs to use every one. */
function followedBy(firsts: Draft[], seconds: Draft[]): Draft[] {
  const isFew = firsts.length * seconds.length <= MOST_DRAFTS;
  const length = isFew
    ? firsts.length * seconds.length
    : Math.min(MOST_DRAFTS, Math.max(firsts.length, seconds.length));
  return Array.from({ length }, (_, index) => {
    const first = firsts[index % firsts.length] as Draft;
    const second = seconds[(isFew ? Math.floor(index / firsts.length) : index) % seconds.length] as Draft;
    return first.length > MOST_PIECES ? first : first.concat(second);
  });
}

class Drafter {
  private expansions = 0;

  constructor(
    private tree: Tree,
    private readonly variables: Data | undefined,
  ) {}

  drafts(statements: Statement[], locals: Origins): Draft[] {
    return statements.reduce<Draft[]>(
      (drafts, statement) => followedBy(drafts, this.ofStatement(statement, locals)),
      [[]],
    );
  }

  private ofStatement(statement: Statement, locals: Origins): Draft[] {
    switch (statement.kind) {
      case "text":
        return [[statement.text]];
      case "print":
        return this.ofPrint(statement.value, statement.site, locals);
      case "set":
        locals.set(
          statement.name,
          leastTrusted(locals.get(statement.name) ?? Origin.author, this.originOf(statement.value, locals)),
        );
        return [[]];
      case "if":
        return [...this.drafts(statement.body, locals), ...this.drafts(statement.otherwise, locals)];
      case "for":
        return this.ofLoop(statement, locals);
    }
  }

  private ofLoop({ name, items, body, otherwise }: StatementOf<"for">, locals: Origins): Draft[] {
    const inner: Origins = new Map([...locals, [name, this.originOf(items, locals)], ["loop", Origin.service]]);
    const once = this.drafts(body, inner);
    for (const outer of locals.keys()) if (outer !== name) locals.set(outer, inner.get(outer) as Origin);
    // A body that tells its passes apart, to put commas between them, cannot be judged by repeating any one of them.
    const twice = once.length === 1 ? followedBy(once, once) : [];
    return [...once, ...twice, ...this.drafts(otherwise, locals)];
  }

  private ofPrint(node: Expression, site: Site, locals: Origins): Draft[] {
    const expanded = node.kind === "call" ? this.ofCall(node, site, locals) : undefined;
    if (expanded) return expanded;
    if (this.originOf(node, locals) === Origin.data) return [[site]];
    const value = this.knownValue(node, locals);
    return [[value === undefined ? UNKNOWN_TEXT : printValue(value)]];
  }

  /** The drafts of a macro, or of a `render()` of known text. Their values are reported at the calling tag. */
  private ofCall(node: ExpressionOf<"call">, site: Site, locals: Origins): Draft[] | undefined {
    const macro = this.tree.macros.get(node.name);
    if (!macro && !isRenderCall(node, this.tree.macros)) return undefined;
    if (++this.expansions > MOST_EXPANSIONS) return [[UNKNOWN_TEXT]];
    if (macro) {
      const bound = bindMacroArguments(node, macro);
      const origins = macro.parameters.map(([name, fallback], position) => {
        const given = bound[position] ?? fallback;
        return [name, given ? this.originOf(given, locals) : Origin.author] as const;
      });
      return relocated(this.drafts(macro.body, new Map(origins)), site);
    }
    const [subject] = operandsOf(node);
    const source = subject && this.knownValue(subject, locals);
    return typeof source === "string" ? this.ofSource(source, site, locals) : undefined;
  }

  private ofSource(source: string, site: Site, locals: Origins): Draft[] | undefined {
    const outer = this.tree;
    try {
      this.tree = parseTemplate(source);
      return relocated(this.drafts(this.tree.body, new Map(locals)), site);
    } catch (error) {
      // Rendering reports it, if it ever gets there.
      if (error instanceof TemplateError) return undefined;
      throw error;
    } finally {
      this.tree = outer;
    }
  }

  private knownValue(node: Expression, locals: Origins): Given {
    if (node.kind === "literal") return node.value;
    const [name, ...keys] = fixedPath(node) ?? [];
    if (name !== "vars" || locals.has(name)) return undefined;
    return keys.reduce<Given>(memberOf, this.variables as Value);
  }

  /** The least trusted origin that the value is known to be able to have. */
  private originOf(node: Expression, locals: Origins): Origin {
    const path = fixedPath(node);
    if (path) return locals.get(path[0] as string) ?? originOfPath(path);
    const ofAll = (operands: Expression[]): Origin =>
      operands.reduce<Origin>((origin, operand) => leastTrusted(origin, this.originOf(operand, locals)), Origin.author);

    if (node.kind === "member") return ofAll([node.target]);
    if (node.kind === "choice") return ofAll([node.ifTrue, node.ifFalse]);
    if (node.kind === "filter" && node.name === "raw") return Origin.raw;
    if (node.kind === "capture") {
      const printsData = this.drafts(node.body, locals).some((draft) =>
        draft.some((piece) => typeof piece !== "string"),
      );
      return printsData ? Origin.data : Origin.author;
    }
    const builtin = node.kind === "call" ? FUNCTIONS.get(node.name) : undefined;
    // How a path begins tells a namespace file from an execution's.
    if (builtin?.choosesOnly) return ofAll(operandsOf(node).flatMap(partsOfJoin).slice(0, 1));
    return builtin?.outside ? Origin.data : ofAll(operandsOf(node));
  }
}

function relocated(drafts: Draft[], caller: Site): Draft[] {
  const moved = new Map<Site, Site>();
  const move = (site: Site): Site => {
    if (!moved.has(site)) moved.set(site, { offset: caller.offset, text: site.text });
    return moved.get(site) as Site;
  };
  return drafts.map((draft) => draft.map((piece) => (typeof piece === "string" ? piece : move(piece))));
}
