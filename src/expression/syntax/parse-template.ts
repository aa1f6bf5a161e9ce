import { didYouMean } from "../../model/suggest.ts";
import type { Site } from "../errors.ts";
import type { Expression, Macro, Statement, Tree } from "./ast.ts";
import { parseExpression, parseFilter } from "./parse-expression.ts";
import { Reader } from "./reader.ts";

const OPENER = /\{[{%#]/g;
const OPENING_TAGS = ["if", "for", "set", "filter", "macro", "raw", "verbatim"];
const CLOSING_TAGS = ["elseif", "else", "endif", "endfor", "endfilter", "endmacro", "endraw", "endverbatim"];

export function hasMarkup(text: string): boolean {
  return text.search(OPENER) >= 0;
}

export function parseTemplate(source: string): Tree {
  return new TemplateParser(source).parse();
}

/** Statements, and the tag that ended them. The reader stands just after that tag's name. */
interface Block {
  body: Statement[];
  closer: string;
  closerOffset: number;
}

class TemplateParser {
  private readonly reader: Reader;
  private readonly macros = new Map<string, Macro>();

  constructor(private readonly source: string) {
    this.reader = new Reader(source);
  }

  parse(): Tree {
    const { body, closer, closerOffset } = this.statements();
    if (!closer) return { body, macros: this.macros };
    throw this.reader.error(
      `{% ${closer} %} has no tag to close.`,
      "Remove it, or add the tag that opens it.",
      closerOffset,
    );
  }

  private statements(): Block {
    const { reader, source } = this;
    const body: Statement[] = [];
    for (;;) {
      OPENER.lastIndex = reader.offset;
      const offset = OPENER.exec(source)?.index ?? source.length;
      const trims = source[offset + 2] === "-";
      body.push(...textStatement(source.slice(reader.offset, offset), trims));
      if (offset === source.length) return { body, closer: "", closerOffset: offset };

      reader.offset = offset + (trims ? 3 : 2);
      if (source[offset + 1] === "#") {
        this.skipComment(offset);
      } else if (source[offset + 1] === "{") {
        const value = parseExpression(reader);
        body.push({ kind: "print", value, site: this.close(offset, "}}") });
      } else {
        const name = reader.name("the name of a tag");
        if (CLOSING_TAGS.includes(name)) return { body, closer: name, closerOffset: offset };
        body.push(...this.tag(name, offset));
      }
    }
  }

  private tag(name: string, offset: number): Statement[] {
    switch (name) {
      case "if":
        return [this.ifTag(offset)];
      case "for":
        return [this.forTag(offset)];
      case "set":
        return [this.setTag(offset)];
      case "filter":
        return [this.filterTag(offset)];
      case "macro":
        this.macroTag(offset);
        return [];
      case "raw":
      case "verbatim":
        return this.rawTag(name, offset);
      default: {
        const fix = didYouMean(name, [...OPENING_TAGS, ...CLOSING_TAGS]) ?? `The tags are ${OPENING_TAGS.join(", ")}.`;
        throw this.reader.error(`There is no tag "${name}".`, fix, offset);
      }
    }
  }

  private ifTag(offset: number): Statement {
    const condition = parseExpression(this.reader);
    const site = this.close(offset);
    const block = this.block(site, "endif", "else", "elseif");
    this.reader.deepen();
    const otherwise =
      block.closer === "elseif" ? [this.ifTag(block.closerOffset)] : this.elsePart(site, block, "endif");
    this.reader.nesting--;
    return { kind: "if", site, condition, body: block.body, otherwise };
  }

  private forTag(offset: number): Statement {
    const name = this.reader.name("a name for each item");
    if (!this.reader.takeWord("in")) throw this.reader.unexpected('"in"');
    const items = parseExpression(this.reader);
    const site = this.close(offset);
    const block = this.block(site, "endfor", "else");
    const otherwise = this.elsePart(site, block, "endfor");
    return { kind: "for", site, name, items, body: block.body, otherwise, size: block.closerOffset - offset };
  }

  private setTag(offset: number): Statement {
    const name = this.reader.name("a name to set");
    this.reader.expect("=");
    const value = parseExpression(this.reader);
    return { kind: "set", name, value, site: this.close(offset) };
  }

  private filterTag(offset: number): Statement {
    const { nesting } = this.reader;
    const captured: Expression = { kind: "capture", offset, body: [] };
    let value: Expression = captured;
    do {
      this.reader.deepen();
      value = parseFilter(this.reader, value);
    } while (this.reader.take("|"));
    const site = this.close(offset);
    captured.body = this.lastBlock(site, "endfilter");
    this.reader.nesting = nesting;
    return { kind: "print", site, value };
  }

  private macroTag(offset: number): void {
    const { reader } = this;
    const name = reader.name("a name for the macro");
    reader.expect("(");
    const parameters: Macro["parameters"] = reader.list(")", () => [
      reader.name("the name of a parameter"),
      reader.take("=") ? parseExpression(reader) : undefined,
    ]);
    const body = this.lastBlock(this.close(offset), "endmacro");
    this.macros.set(name, { parameters, body, size: reader.offset - offset });
  }

  private rawTag(name: string, offset: number): Statement[] {
    const { reader, source } = this;
    const site = this.close(offset);
    const closer = new RegExp(`\\{%(-?)\\s*end${name}\\b`, "g");
    closer.lastIndex = reader.offset;
    const found = closer.exec(source);
    if (!found) throw this.unclosed(site, `end${name}`);
    const text = source.slice(reader.offset, found.index);
    reader.offset = closer.lastIndex;
    this.close(found.index);
    return textStatement(text, found[1] === "-");
  }

  private skipComment(offset: number): void {
    const { reader, source } = this;
    const end = source.indexOf("#}", reader.offset);
    if (end < 0) {
      const fix = "End it with #}. If {# is meant as text, put it in {% raw %} ... {% endraw %}.";
      throw reader.error("This comment is never closed.", fix, offset);
    }
    reader.offset = end + 2;
    if (source[end - 1] === "-") reader.skipSpace();
  }

  private elsePart(site: Site, { closer, closerOffset }: Block, end: string): Statement[] {
    this.close(closerOffset);
    return closer === "else" ? this.lastBlock(site, end) : [];
  }

  private lastBlock(site: Site, end: string): Statement[] {
    const { body, closerOffset } = this.block(site, end);
    this.close(closerOffset);
    return body;
  }

  private block(site: Site, end: string, ...middles: string[]): Block {
    this.reader.deepen();
    const block = this.statements();
    this.reader.nesting--;
    if (block.closer !== end && !middles.includes(block.closer)) throw this.unclosed(site, end);
    return block;
  }

  private unclosed(site: Site, end: string): Error {
    return this.reader.error(`${site.text} is never closed.`, `End it with {% ${end} %}.`, site.offset);
  }

  /** Reads the end of the tag that began at `offset`. */
  private close(offset: number, delimiter = "%}"): Site {
    const trims = this.reader.take(`-${delimiter}`);
    if (!trims) this.reader.expect(delimiter);
    const text = this.source.slice(offset, this.reader.offset);
    if (trims) this.reader.skipSpace();
    return { offset, text };
  }
}

function textStatement(written: string, trimsEnd: boolean): Statement[] {
  const text = trimsEnd ? written.trimEnd() : written;
  return text ? [{ kind: "text", text }] : [];
}
