import { parseJson } from "../model/json.ts";
import { describeError, TriplineError } from "../model/problem.ts";
import { type Data, isData } from "../model/value.ts";

interface Wanted {
  /** Begins the refusal, such as "The body". */
  name: string;
  code: string;
  fix: string;
  maxDepth?: number;
}

export function parseJsonObject(text: string, { name, code, fix, maxDepth }: Wanted): Data {
  let cause = "it is some other value";
  try {
    const value = parseJson(text, maxDepth);
    if (isData(value)) return value;
  } catch (error) {
    if (error instanceof TriplineError) throw error;
    cause = describeError(error).replace(/\.$/, "");
  }
  throw new TriplineError(code, { problem: `${name} is not a JSON object: ${cause}.`, fix });
}
