import { stringify } from "yaml";
import type { z } from "zod";
import { kindOf } from "../../src/flow/kinds.ts";
import type { AnyDefinition, Catalogue } from "../../src/plugin/catalogue.ts";
import { code, keyRows, keyTable, page, table } from "./markdown.ts";

/** Triggers and conditions have a page each. Tasks are too many for one, and go by the first part of their name. */
export function pageOf(definition: AnyDefinition): string {
  const kind = kindOf(definition);
  return kind === "task" ? `tasks-${definition.type.split(".")[0]}.md` : `${kind}s.md`;
}

export function linkTo(definition: AnyDefinition): string {
  return `[${code(definition.type)}](${pageOf(definition)}#${definition.type.replaceAll(".", "").toLowerCase()})`;
}

export function sortedTypes(catalogue: Catalogue): AnyDefinition[] {
  return [...catalogue.values()].sort((a, b) => (a.type < b.type ? -1 : 1));
}

export function typePages(catalogue: Catalogue): Map<string, string> {
  const definitions = sortedTypes(catalogue);
  const pages = new Map<string, string>();
  for (const name of new Set(definitions.map(pageOf))) {
    const types = definitions.filter((definition) => pageOf(definition) === name);
    const title = name
      .replace(/^./, (first) => first.toUpperCase())
      .replace("-", ": ")
      .replace(".md", "");
    const intro = "These are each type's own keys. See also [the keys that all have](flow.md).";
    pages.set(name, page(title, intro, ...types.map(section)));
  }
  return pages;
}

export function indexPage(catalogue: Catalogue): string {
  const list = (kind: string): string => {
    const types = sortedTypes(catalogue).filter((definition) => kindOf(definition) === kind);
    return table(
      ["Type", "What it does"],
      types.map((definition) => [linkTo(definition), definition.summary]),
    );
  };
  return page(
    "Reference",
    "[The keys of a flow](flow.md), and [what runs from Kestra](kestra.md). The prefix `io.kestra.plugin.` is optional on every type.",
    "## Triggers",
    list("trigger"),
    "## Tasks",
    list("task"),
    "## Conditions",
    list("condition"),
  );
}

function section(definition: AnyDefinition): string {
  const keys = keyRows(definition.config.shape);
  const parts = [`## ${definition.type}`, definition.summary, keys.length > 0 ? keyTable(keys) : undefined];
  if (definition.kind === "trigger") parts.push(valueTable("Variable", "trigger.", definition.event));
  if ("output" in definition && definition.output) parts.push(valueTable("Output", "", definition.output));
  for (const { title, config } of definition.examples) {
    const yaml = stringify({ type: definition.type, ...config }, { lineWidth: 0, aliasDuplicateObjects: false });
    parts.push(`${title}:`, `\`\`\`yaml\n${yaml}\`\`\``);
  }
  return parts.filter(Boolean).join("\n\n");
}

function valueTable(heading: string, prefix: string, schema: z.ZodObject): string | undefined {
  const rows = keyRows(schema.shape).map(({ key, type, meaning }) => [code(prefix + key), type, meaning]);
  return rows.length > 0 ? table([heading, "Type", "Meaning"], rows) : undefined;
}
