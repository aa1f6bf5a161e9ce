/** Each parameter's values, by its name. */
export function parseQuery(query: string): Record<string, string[]> {
  const lists: Record<string, string[]> = Object.create(null);
  for (const [name, value] of new URLSearchParams(query)) {
    lists[name] ??= [];
    lists[name].push(value);
  }
  return lists;
}
