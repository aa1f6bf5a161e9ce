export function percentile(values: number[], percent: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 50);

export type Figures = Record<string, number>;

/** Makes one set of figures out of several, name by name. */
export function combine(rounds: Figures[], value: (values: number[]) => number): Figures {
  const valuesOf = (name: string): number[] => rounds.map((round) => round[name] ?? 0);
  return Object.fromEntries(Object.keys(rounds[0] ?? {}).map((name) => [name, value(valuesOf(name))]));
}

/** The benchmark's size: its first argument, or else the full size. */
export function sizeArgument(fullSize: number): number {
  return Number(process.argv[2] ?? fullSize);
}

/** Prints rows by name, with numbers to three significant digits or whole. */
export function printTable(rows: Record<string, Record<string, number | string>>): void {
  const rounded = (value: number | string): number | string => {
    if (typeof value === "string") return value;
    return Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  };
  const mapValues = <T, R>(record: Record<string, T>, map: (value: T) => R): Record<string, R> =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
  console.table(mapValues(rows, (row) => mapValues(row, rounded)));
}
