/** The candidate that `word` is most likely a slip for, if any is close enough. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= bestDistance) continue;
    const distance = editDistance(wanted, candidate.toLowerCase());
    if (distance >= bestDistance) continue;
    best = candidate;
    bestDistance = distance;
  }
  return best;
}

/** A fix for an unknown name: the likely one, or else all that would do. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const likely = closest(word, candidates);
  if (likely !== undefined) return `Did you mean "${likely}"?`;
  return candidates.length > 0
    ? `Use one of: ${candidates.slice(0, 60).join(", ")}.`
    : "There are none to choose from.";
}

/** Two neighbours swapped count as one edit, since that is how people mistype. */
function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, column) => column);
  const cost = (row: number[], column: number): number => row[column] ?? Infinity;
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = cost(last, j) + (a[i] === b[j] ? 0 : 1);
      const swapped = a[i] === b[j - 1] && a[i - 1] === b[j] ? cost(beforeLast, j - 1) + 1 : Infinity;
      row.push(Math.min(replaced, swapped, cost(last, j + 1) + 1, cost(row, j) + 1));
    }
    beforeLast = last;
    last = row;
  }
  return cost(last, b.length);
}
