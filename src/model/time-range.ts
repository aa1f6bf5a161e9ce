/** Epoch milliseconds from `from` to `to`, both included. */
export interface TimeRange {
  from: number;
  to: number;
}

/** The ends of time: every date that can be written with a four-digit year lies between them. */
export const ALL_TIME: TimeRange = { from: Date.parse("0000-01-01"), to: Date.parse("9999-12-31") };

/** The same time in the fewest ranges, in order. */
export function merged(ranges: readonly TimeRange[]): TimeRange[] {
  const result: TimeRange[] = [];
  for (const { from, to } of ranges.toSorted((first, second) => first.from - second.from)) {
    const last = result.at(-1);
    if (last && from <= last.to + 1) last.to = Math.max(last.to, to);
    else result.push({ from, to });
  }
  return result;
}

export function without(ranges: readonly TimeRange[], cut: TimeRange): TimeRange[] {
  if (cut.from > cut.to) return [...ranges];
  return [
    ...within(ranges, { from: -Infinity, to: cut.from - 1 }),
    ...within(ranges, { from: cut.to + 1, to: Infinity }),
  ];
}

export function within(ranges: readonly TimeRange[], bounds: TimeRange): TimeRange[] {
  return ranges
    .map(({ from, to }) => ({ from: Math.max(from, bounds.from), to: Math.min(to, bounds.to) }))
    .filter(({ from, to }) => from <= to);
}

/** The parts of `whole` that none of the ranges covers. */
export function gapsIn(whole: TimeRange, ranges: readonly TimeRange[]): TimeRange[] {
  const covered = merged(within(ranges, whole));
  const starts = [whole.from, ...covered.map(({ to }) => to + 1)];
  return starts
    .map((from, index) => ({ from, to: (covered[index]?.from ?? whole.to + 1) - 1 }))
    .filter(({ from, to }) => from <= to);
}
