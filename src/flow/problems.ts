import { LineCounter } from "yaml";
import type { Problem, SourceLocation } from "../model/problem.ts";
import type { Node, ScalarNode } from "./yaml/nodes.ts";

export type Finding = Pick<Problem, "code" | "problem"> & { fix: string; severity?: Problem["severity"] };

// Past this the file is hardly a flow, and more would only bury the first ones.
export const MOST_PROBLEMS = 100;

/** Gathers what is wrong with one flow file, and turns offsets in it into lines and columns. */
export class Problems {
  readonly lines = new LineCounter();
  private readonly found = new Map<string, Problem & { at: SourceLocation }>();
  private errors = 0;

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {}

  get hasErrors(): boolean {
    return this.errors > 0;
  }

  /** Once true, looking for suggestions is wasted work. */
  get isFull(): boolean {
    return this.errors >= MOST_PROBLEMS;
  }

  /** Once true, further warnings are dropped. */
  get isCrowded(): boolean {
    return this.found.size >= MOST_PROBLEMS;
  }

  add(offset: number, { code, severity = "error", problem, fix }: Finding): void {
    if (severity === "error" ? this.isFull : this.isCrowded) return;
    if (severity === "error") this.errors++;
    // Text behind an anchor or in `pluginDefaults` is compiled once for each use.
    this.found.set(`${offset} ${problem}`, { code, severity, at: this.locate(offset), problem, fix });
  }

  warn(offset: number, finding: Finding): void {
    this.add(offset, { ...finding, severity: "warning" });
  }

  /** Points at the key that holds `node`, if there is one. */
  addAtKey(node: Node, finding: Finding): void {
    this.add(node.keyOffset ?? node.offset, finding);
  }

  locate(offset: number): SourceLocation {
    const { line, col } = this.lines.linePos(offset);
    return { file: this.file, line: Math.max(line, 1), column: Math.max(col, 1) };
  }

  /** Where character `index` of a scalar's value is in the file, or the scalar's start if escapes or folding hide it. */
  offsetWithin({ text, offset }: ScalarNode, index: number): number {
    const linesBefore = text.slice(0, index).split("\n");
    const column = linesBefore.pop()?.length ?? 0;
    const line = text.slice(index - column).split("\n", 1)[0] ?? "";
    let from = offset;
    for (const earlier of linesBefore) from = Math.max(from, this.text.indexOf(earlier, from) + earlier.length);
    const start = this.text.indexOf(line, from);
    return start < 0 ? offset : start + column;
  }

  list(): Problem[] {
    return [...this.found.values()].sort((a, b) => a.at.line - b.at.line || a.at.column - b.at.column);
  }
}
