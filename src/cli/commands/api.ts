import type { Command } from "commander";
import { z } from "zod";
import { parseJson } from "../../model/json.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import { didYouMean, suggestFrom } from "../../model/suggest.ts";
import { baseOf, fromText } from "../../operations/from-text.ts";
import { operations } from "../../operations/index.ts";
import type { Operation } from "../../operations/operation.ts";
import { fieldsAt } from "../../operations/routes.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addExamples, pairs } from "../options.ts";
import { printJson, printTable, show } from "../output.ts";
import { readTextFile } from "../text-files.ts";

export default function api(command: Command): void {
  remote(command)
    .summary("call any operation of the API by its name")
    .description("Calls an operation and prints its answer as JSON. Without a name, lists them.")
    .argument("[operation]", "such as flows.gallery")
    .argument("[fields...]", "each as name=value, or name=@file; JSON for an object, and repeated for a list", pairs)
    .action(call);
  addExamples(command, "api", "api flows.schema > flow.schema.json", "api flows.validate source=@orders.yaml");
}

async function call(
  name: string | undefined,
  fields: [string, string][] | undefined,
  options: RemoteOptions,
  command: Command,
): Promise<void> {
  if (name === undefined) return list(options);
  const names = operations.map((each) => each.name);
  const operation: Operation | undefined = operations.find((each) => each.name === name);
  if (!operation)
    command.error(`There is no operation "${name}". ${didYouMean(name, names) ?? "`tripline api` lists them."}`);
  if (operation.answer === "file") command.error("Use `tripline executions file` for a file.");

  const client = await connect(options);
  const input = await readFields(operation, fields ?? [], command);
  if (operation.answer !== "events") return printJson(await client.call(operation, input));
  for await (const event of client.follow(operation, input)) printJson(event);
}

function list(options: RemoteOptions): void {
  const rows = operations.map(({ name, route, role, summary, input }: Operation) => ({
    name,
    route,
    role,
    summary,
    fields: Object.keys(input.shape),
  }));
  show(options, rows, () =>
    printTable(rows, { OPERATION: ({ name }) => name, ROLE: ({ role }) => role, SUMMARY: ({ summary }) => summary }),
  );
}

async function readFields(
  operation: Operation,
  fields: [string, string][],
  command: Command,
): Promise<Record<string, unknown>> {
  const { shape } = operation.input;
  const texts = new Map<string, string[]>();
  for (const [field, value] of fields) {
    if (!Object.hasOwn(shape, field))
      command.error(`There is no field "${field}". ${suggestFrom(field, Object.keys(shape))}`);
    const text = value.startsWith("@") ? await readTextFile(value.slice(1)) : value;
    texts.set(field, [...(texts.get(field) ?? []), text]);
  }
  const missing = fieldsAt(operation, "path").filter((field) => !texts.has(field));
  if (missing.length > 0) command.error(`It needs ${missing.join(", ")}.`);
  return Object.fromEntries(Array.from(texts, ([field, each]) => [field, typed(field, shape[field], each)]));
}

function typed(field: string, schema: z.ZodType, texts: string[]): unknown {
  const base = baseOf(schema);
  if (!(base instanceof z.ZodObject || base instanceof z.ZodRecord)) return fromText(schema, texts);
  try {
    return parseJson(texts.at(-1) ?? "");
  } catch (error) {
    throw new TriplineError("cli.bad-json", { problem: `${field} is not JSON: ${describeError(error)}.` });
  }
}
