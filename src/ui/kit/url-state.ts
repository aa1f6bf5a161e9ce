import { useSearchParams } from "wouter";

type Changes = Record<string, string | string[] | undefined>;

export interface UrlState {
  get(name: string): string | undefined;
  /** Those of `allowed` that the URL names. */
  among<Value extends string>(name: string, allowed: readonly Value[]): Value[];
  all(name: string): string[];
  /** Goes back to a list's first page, unless the change names another. */
  set(changes: Changes): void;
}

/** Filters and choices live in the URL, so that a view can be shared, reloaded and returned to. */
export function useUrlState(): UrlState {
  const [params, setParams] = useSearchParams();
  return {
    get: (name) => params.get(name) || undefined,
    among: (name, allowed) => allowed.filter((value) => params.getAll(name).includes(value)),
    all: (name) => params.getAll(name),
    set(changes) {
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries<Changes[string]>({ before: undefined, page: undefined, ...changes })) {
        next.delete(name);
        for (const each of [value || []].flat()) next.append(name, each);
      }
      setParams(next, { replace: !changes.before && !changes.page });
    },
  };
}
