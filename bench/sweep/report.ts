import { median } from "../support/report.ts";
import type { Figures } from "./case.ts";
import type { Size } from "./sizes.ts";

export type Result = { group: string; label: string; store: string; size: Size["name"] } & (
  | Figures
  | { error: string }
);

/** One case on one store. */
type Line = Pick<Result, "group" | "label" | "store"> & Partial<Record<Size["name"], Figures>>;

const RANKED = 8;
/** Below this, a ratio says more about the clock than about the case. */
const NOTICEABLE_MS = 20;

const short = (value: number | undefined): string =>
  value === undefined || Number.isNaN(value) ? "" : Number(value.toPrecision(value < 100 ? 2 : 3)).toLocaleString("en");

const largest = (line: Line): Figures => (line.tenfold ?? line.usual ?? line.small) as Figures;
const ratio = (figures: Figures | undefined): number => (figures ? figures.ms / figures.bareMs : Number.NaN);
const distance = (line: Line): number => ratio(largest(line));
const growth = ({ usual, tenfold }: Line): number => (usual && tenfold ? tenfold.ms / usual.ms : Number.NaN);
const stall = (line: Line): number => largest(line).stallMs;

function linesOf(results: Result[]): Line[] {
  const lines = new Map<string, Line>();
  for (const { group, label, store, size, ...outcome } of results) {
    const key = `${group} ${label} ${store}`;
    if ("ms" in outcome) lines.set(key, { group, label, store, ...lines.get(key), [size]: outcome });
  }
  return [...lines.values()];
}

function printMarkdown<Row>(title: string, rows: Row[], columns: Record<string, (row: Row) => string>): void {
  const header = Object.keys(columns);
  const cells = rows.map((row) => Object.values(columns).map((cell) => cell(row)));
  const table = [header, header.map(() => "---"), ...cells];
  console.log(`\n${title}\n\n${table.map((row) => `| ${row.join(" | ")} |`).join("\n")}\n`);
}

const bySize = (line: Line, figure: keyof Figures): string =>
  [line.small, line.usual, line.tenfold].flatMap((figures) => (figures ? [short(figures[figure])] : [])).join(" / ");

const LINE_COLUMNS: Record<string, (line: Line) => string> = {
  Case: ({ label }) => `\`${label}\``,
  Store: ({ store }) => store,
  "ms by size": (line) => bySize(line, "ms"),
  "Times bare": (line) => short(distance(line)),
  Growth: (line) => short(growth(line)),
  "Stall, ms": (line) => short(stall(line)),
};

export function printAll(results: Result[]): void {
  printMarkdown("Every case", linesOf(results), {
    ...LINE_COLUMNS,
    "Bare ms": (line) => bySize(line, "bareMs"),
    "CPU ms": (line) => bySize(line, "cpuMs"),
  });
}

/** The worst cases, each on the store where it is worse. */
function worst(lines: Line[], score: (line: Line) => number): Line[] {
  const noticeable = lines.filter((line) => largest(line).ms >= NOTICEABLE_MS && score(line) > 0);
  const ranked = noticeable.sort((first, second) => score(second) - score(first));
  return ranked.filter((line) => line === ranked.find(({ label }) => label === line.label)).slice(0, RANKED);
}

export function printSummary(results: Result[]): void {
  const lines = linesOf(results);
  const names = [...new Set(lines.map(({ group }) => group))];
  const groups = names.map((name) => lines.filter(({ group }) => group === name));
  const middle = (group: Line[], score: (line: Line) => number | undefined): string =>
    short(median(group.map((line) => score(line) ?? Number.NaN)));

  printMarkdown("Medians", groups, {
    Group: ([first]) => first?.group ?? "",
    Cases: (group) => String(new Set(group.map(({ label }) => label)).size),
    "ms at the usual size": (group) => middle(group, ({ usual }) => usual?.ms),
    "Times bare": (group) => middle(group, ({ usual }) => ratio(usual)),
    "Times bare at ten times": (group) => middle(group, ({ tenfold }) => ratio(tenfold)),
    Growth: (group) => middle(group, growth),
  });
  printMarkdown("Furthest from the baseline, at the largest size", worst(lines, distance), LINE_COLUMNS);
  printMarkdown("Steepest growth from the usual size to ten times that", worst(lines, growth), LINE_COLUMNS);
  printMarkdown("Longest stalls of the event loop", worst(lines, stall), LINE_COLUMNS);
}
