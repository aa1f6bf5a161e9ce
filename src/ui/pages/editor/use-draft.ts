import { useEffect, useRef, useState } from "react";

export interface Draft {
  text: string;
  /** The revision that it was begun from. Absent for a new flow. */
  base: number | undefined;
}

type Edit = (latest: Draft | undefined) => Draft | undefined;

/** Unsaved text outlives a reload, a visit to another view and the end of a session, for as long as the tab is open. */
export function useDraft(key: string): [Draft | undefined, (edit: Edit) => void] {
  const storageKey = `draft ${key}`;
  const [draft, setDraft] = useState<Draft | undefined>(
    () => JSON.parse(sessionStorage.getItem(storageKey) ?? "null") ?? undefined,
  );

  const isUnsaved = draft !== undefined;
  useEffect(() => {
    if (!isUnsaved) return undefined;
    const askFirst = (event: Event): void => event.preventDefault();
    window.addEventListener("beforeunload", askFirst);
    return () => window.removeEventListener("beforeunload", askFirst);
  }, [isUnsaved]);

  // Stored at once rather than in an effect, since saving a new flow leaves the view in the same breath.
  const latest = useRef(draft);
  function keep(edit: Edit): void {
    const next = edit(latest.current);
    latest.current = next;
    setDraft(next);
    if (next) sessionStorage.setItem(storageKey, JSON.stringify(next));
    else sessionStorage.removeItem(storageKey);
  }
  return [draft, keep];
}
