import { createReadStream, lstatSync } from "node:fs";
import type { Limits } from "../../../model/limits.ts";
import { describeError } from "../../../model/problem.ts";
import { textChunks } from "../../../model/text-chunks.ts";
import { type Data, isData } from "../../../model/value.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import { jsonValues } from "../../serdes/json-values.ts";

/** Names a file for a script's outputs. Nothing that the script merely prints can get into it. */
export const OUTPUTS_VARIABLE = "TRIPLINE_OUTPUTS";

/** The JSON objects in the file, merged. Undefined when the script made no such file. */
export async function readOutputsFile(path: string, limits: Limits): Promise<Data | undefined> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  try {
    // A link that was made in a container could lead to any file of the service.
    if (!stats.isFile()) throw new Error("It is not a regular file.");
    if (stats.size > limits.maxValueSize)
      throw new Error(`It is over ${limits.maxValueSize} bytes (--max-value-size).`);
    const outputs: Data[] = [];
    for await (const value of jsonValues(textChunks(createReadStream(path)), {
      ...limits,
      opensArray: false,
    })) {
      if (!isData(value)) throw new Error("It holds a value that is not a JSON object.");
      outputs.push(value);
    }
    return Object.fromEntries(outputs.flatMap(Object.entries));
  } catch (cause) {
    throw new TaskError("script.bad-outputs", {
      problem: `The file in $${OUTPUTS_VARIABLE} cannot be read. ${describeError(cause)}`,
      fix: 'Write JSON objects such as {"rows": 3} to it, and name large data in outputFiles.',
    });
  }
}
