import { distance } from "fastest-levenshtein";

/** The known name that `given` is most likely a slip for, or undefined when none is close. */
export function nearestName(given: string, known: Iterable<string>): string | undefined {
  const lowered = given.toLowerCase();
  let nearest: string | undefined;
  let fewestEdits = Math.max(2, Math.floor(given.length / 3)) + 1;
  for (const name of known) {
    if (Math.abs(name.length - given.length) >= fewestEdits) continue;
    const edits = distance(lowered, name.toLowerCase());
    if (edits < fewestEdits && edits < name.length) {
      nearest = name;
      fewestEdits = edits;
    }
  }
  return nearest;
}

/** `Did you mean "x"?`, ready to be a problem's fix. */
export function didYouMean(given: string, known: Iterable<string>): string | undefined {
  const nearest = nearestName(given, known);
  return nearest === undefined ? undefined : `Did you mean "${nearest}"?`;
}

/** A fix that always has something to say: the likely name, or else all that would do. */
export function suggestFrom(given: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none to choose from.";
  return didYouMean(given, known) ?? `Use one of: ${known.slice(0, 60).join(", ")}${known.length > 60 ? ", ..." : "."}`;
}
