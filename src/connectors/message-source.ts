import { z } from "zod";
import { parseJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import { readRows } from "../model/rows.ts";
import { isData, type Value } from "../model/value.ts";
import { typedValue } from "../plugin/fields.ts";
import type { StepContext } from "../plugin/task.ts";

type Context = Pick<StepContext<unknown>, "files" | "host">;

/** The `from` of a task that sends messages. */
export const messagesField = typedValue();

/** The messages in `from`: one map, a list of them, their JSON, or the URI of a row file. */
export async function* messagesIn<Schema extends z.ZodObject>(
  from: Value,
  context: Context,
  schema: Schema,
): AsyncGenerator<z.output<Schema>> {
  let number = 0;
  for await (const row of await rowsIn(from, context)) {
    number++;
    const { data, error } = schema.safeParse(row);
    if (error) {
      const [{ path, message }] = error.issues as [z.core.$ZodIssue];
      const fault = isData(row) ? `has a fault in "${path.join(".")}": ${message}` : "is not a map";
      throw new TriplineError("messages.bad-message", {
        problem: `Message ${number} of "from" ${fault}.`,
        fix: `Each message is a map with the keys ${Object.keys(schema.shape).join(", ")}.`,
      });
    }
    yield data;
  }
}

async function rowsIn(from: Value, { files, host }: Context): Promise<Iterable<Value> | AsyncIterable<Value>> {
  if (typeof from !== "string") return [from].flat();
  if (from.trim().startsWith("kestra://")) return readRows(await files.read(from.trim()), host.settings);
  try {
    return [parseJson(from)].flat();
  } catch (cause) {
    throw new TriplineError("messages.bad-source", {
      problem: '"from" is text that is neither JSON nor the URI of a file.',
      fix: "Write the message as a map in the flow, so that values from events stay whole.",
      cause,
    });
  }
}

/** A key of a message that takes any value. */
export const anyValue = z.custom<Value>();
