import { parseJson } from "../../model/json.ts";
import type { Limits } from "../../model/limits.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { Value } from "../../model/value.ts";

export interface SplitOptions extends Pick<Limits, "maxJsonDepth" | "maxValueSize"> {
  /** An array that begins the text stands for its items. */
  opensArray: boolean;
}

/** The values of JSON lines or of one array, however they are laid out, with only one in memory at a time. */
export async function* jsonValues(text: AsyncIterable<string>, options: SplitOptions): AsyncGenerator<Value> {
  const splitter = new Splitter(options);
  for await (const chunk of text) yield* splitter.take(chunk);
  yield* splitter.end();
}

/** Only finds where each value ends. `parseJson` judges what is in between. */
class Splitter {
  private outer: "unknown" | "none" | "open" | "closed" = "unknown";
  private pending = "";
  private depth = 0;
  private inString = false;
  private escaped = false;
  private line = 1;
  private firstLine = 0;

  constructor(private readonly options: SplitOptions) {}

  take(chunk: string): Value[] {
    const values: Value[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk.charAt(at);
      if (this.isBoundary(character)) {
        values.push(...this.finish(chunk.slice(start, at)));
        start = at + 1;
      } else if (character > " ") {
        this.firstLine ||= this.line;
      }
      if (character === "\n") this.line++;
    }
    this.pending += chunk.slice(start);
    const { maxValueSize } = this.options;
    if (this.pending.length > maxValueSize) throw this.fault(`it is over ${maxValueSize} bytes (--max-value-size)`);
    return values;
  }

  end(): Value[] {
    if (this.outer === "open") throw this.fault("the file ends before its array does");
    return this.finish("");
  }

  private isBoundary(character: string): boolean {
    if (this.inString) {
      this.inString = this.escaped || character !== '"';
      this.escaped = !this.escaped && character === "\\";
      return false;
    }
    if (character <= " ") return this.outer === "none" && this.depth === 0;
    if (this.outer === "closed")
      throw this.fault('more follows the array. If each line is a row, set "newLine" to true');
    if (this.outer === "unknown") {
      this.outer = character === "[" && this.options.opensArray ? "open" : "none";
      if (this.outer === "open") return true;
    }
    if (this.outer === "open" && this.depth === 0 && (character === "," || character === "]")) {
      if (character === "]") this.outer = "closed";
      return true;
    }
    if (character === '"') this.inString = true;
    else if (character === "{" || character === "[") this.depth++;
    else if (character === "}" || character === "]") this.depth = Math.max(0, this.depth - 1);
    return false;
  }

  private finish(rest: string): Value[] {
    const text = this.pending + rest;
    try {
      const values = this.firstLine === 0 ? [] : [parseJson(text, this.options.maxJsonDepth)];
      this.pending = "";
      this.firstLine = 0;
      return values;
    } catch (error) {
      throw this.fault(describeError(error));
    }
  }

  private fault(why: string): TriplineError {
    const problem = `The value on line ${this.firstLine || this.line} cannot be read as JSON: ${why}.`;
    return new TriplineError("serdes.bad-json", { problem });
  }
}
