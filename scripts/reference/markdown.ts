import { isRequired, nameOf, type Schema, shapeOf } from "../../src/flow/config/shape.ts";
import { toJson } from "../../src/model/json.ts";
import { retryPolicy } from "../../src/plugin/retry.ts";

export const code = (text: string): string => `\`${text}\``;

export function table(headings: string[], rows: string[][]): string {
  const cell = (text: string): string => text.replaceAll("|", "\\|").replaceAll("\n", " ");
  return [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

export function page(title: string, ...parts: (string | undefined)[]): string {
  const notice = "<!-- Written by `npm run docs` from the schemas in src/. Change those, not this page. -->";
  return `${[notice, `# ${title}`, ...parts].filter(Boolean).join("\n\n")}\n`;
}

export interface KeyRow {
  key: string;
  type: string;
  /** The default, or that it is required. */
  fallback: string;
  meaning: string;
}

type Fields = Readonly<Record<string, Schema>>;

export function keyTable(rows: KeyRow[]): string {
  return table(
    ["Key", "Type", "Default", "Meaning"],
    rows.map(({ key, type, fallback, meaning }) => [code(key), type, fallback, meaning]),
  );
}

/** A row for each key, and for those inside it under dotted names. Keys in `links` are described elsewhere. */
export function keyRows(fields: Fields, links: Record<string, string> = {}, prefix = ""): KeyRow[] {
  return Object.entries(fields).flatMap(([name, schema]) => {
    const key = prefix + name;
    const link = links[key] ?? (isRetry(schema) ? "[retry](flow.md#retry)" : undefined);
    const row = {
      key,
      type: link ?? nameOf(schema),
      fallback: fallbackOf(schema),
      meaning: shapeOf(schema).description ?? "",
    };
    return link ? [row] : [row, ...rowsWithin(schema, key, [])];
  });
}

function isRetry(schema: Schema): boolean {
  const [shape, retry] = [shapeOf(schema), shapeOf(retryPolicy)];
  return shape.kind === "union" && retry.kind === "union" && shape.options === retry.options;
}

function rowsWithin(schema: Schema, key: string, above: Schema[]): KeyRow[] {
  if (above.includes(schema)) return [];
  const within = (part: Schema, partKey = key): KeyRow[] => rowsWithin(part, partKey, [...above, schema]);
  const shape = shapeOf(schema);
  if (shape.kind === "object") return keyRows(shape.fields, {}, `${key}.`);
  if (shape.kind === "list") return within(shape.item, `${key}[]`);
  if (shape.kind === "map") return within(shape.value, `${key}.*`);
  if (shape.kind === "union")
    return mergeOptions(
      shape.options.map((option) => within(option)),
      shape.discriminator && `${key}.${shape.discriminator}`,
    );
  return "inner" in shape ? within(shape.inner) : [];
}

/** Says each row once. With a discriminator, a row that only some options have names them. */
export function mergeOptions(options: KeyRow[][], discriminator: string | undefined): KeyRow[] {
  const merged = new Map<string, { row: KeyRow; owners: string[] }>();
  for (const rows of options) {
    const owner = rows.find(({ key }) => key === discriminator)?.type ?? "";
    for (const row of rows) {
      const entry = merged.get(toJson(row)) ?? { row, owners: [] };
      entry.owners.push(owner);
      merged.set(toJson(row), entry);
    }
  }
  const rows = Array.from(merged.values(), ({ row, owners }) => {
    const isShared = !discriminator || row.key === discriminator || owners.length === options.length;
    return isShared ? row : { ...row, meaning: `For ${owners.join(", ")}. ${row.meaning}` };
  });
  return rows.sort((a, b) => Number(b.key === discriminator) - Number(a.key === discriminator));
}

function fallbackOf(schema: Schema): string {
  const shape = shapeOf(schema);
  const value = shape.fallback?.value;
  if (value === undefined && "inner" in shape && !shape.optional) return fallbackOf(shape.inner);
  if (value === undefined) return isRequired(schema) ? "required" : "";
  const text = typeof value === "string" && !/^$|\n/.test(value) ? value : toJson(value);
  return text === "{}" || text === "[]" ? "" : code(text);
}
