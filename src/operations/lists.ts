import { z } from "zod";

export interface List<Item> {
  results: Item[];
  total: number;
}

export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ results: z.ZodArray<Item>; total: z.ZodInt }> {
  return z.object({ results: z.array(item), total: z.int() });
}

/** For a list that is short enough to need no pages. */
export function wholeList<Item>(results: Item[]): List<Item> {
  return { results, total: results.length };
}

export const LARGEST_PAGE = 10_000;

export const pageFields = {
  page: z.int().min(1).max(1_000_000).default(1).describe("Counted from 1."),
  size: z.int().min(1).max(LARGEST_PAGE).default(100).describe("Results in a page."),
};

export function pageOf<Item>(all: Item[], { page, size }: { page: number; size: number }): List<Item> {
  return { results: all.slice((page - 1) * size, page * size), total: all.length };
}

/** What a list can be sorted by: each field's name, and how to read it. */
export type SortKeys<Item> = Record<string, (item: Item) => string>;

export function sortOrder(fields: string[]): z.ZodEnum<Record<string, string>> {
  return z.enum(fields.flatMap((field) => [`${field}:asc`, `${field}:desc`]));
}

export function sortField<Item>(keys: SortKeys<Item>): z.ZodOptional<z.ZodArray<ReturnType<typeof sortOrder>>> {
  return z
    .array(sortOrder(Object.keys(keys)))
    .optional()
    .describe("The first decides, and each later one breaks ties.");
}

export function sortedBy<Item>(items: Item[], keys: SortKeys<Item>, orders: string[] = []): Item[] {
  const comparers = orders.map((order) => {
    const [field = "", direction] = order.split(":");
    const read = keys[field] as (item: Item) => string;
    const sign = direction === "desc" ? -1 : 1;
    return (first: Item, second: Item): number => sign * compareText(read(first), read(second));
  });
  return items.toSorted((first, second) => comparers.reduce((found, compare) => found || compare(first, second), 0));
}

export function compareText(first: string, second: string): number {
  return Number(first > second) - Number(first < second);
}
