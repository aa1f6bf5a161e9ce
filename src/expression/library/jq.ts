import { parseJson, toJson } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import type { Run } from "../run.ts";
import type { Given } from "../values/expect.ts";
import { printValue } from "../values/print.ts";
import { type Filter, filter } from "./builtin.ts";
import { readJson } from "./encodings.ts";
import { runJq } from "./jq-thread.ts";

async function jq(input: Value, [expression]: Given[], run: Run): Promise<Value> {
  const document = toJson(typeof input === "string" ? readJson(input, run) : input);
  // The space keeps a program that begins with "-" from being read as an option.
  const { stdout, stderr, exitCode, milliseconds } = await runJq(document, ` ${printValue(expression)}`);
  run.spendTime(milliseconds);
  if (exitCode !== 0) throw new Fault(`jq failed: ${complaintIn(stderr)}`);
  run.allowSize(stdout.length);
  return parseJson(`[${stdout.trim().replaceAll("\n", ",")}]`, run.limits.maxJsonDepth + 1);
}

/** Without the values that jq quotes, since it cuts them short and a piece of a secret would get past masking. */
function complaintIn(stderr: string): string {
  const [firstLine = ""] = stderr.trim().split("\n");
  return firstLine.replace(/^jq: error(?: \(at [^)]*\))?: /, "").replace(/ \(["[{].*?\.\.\..*?\)/g, "");
}

export const jqFilter: Filter = filter(["expression"], jq, { cost: 1000 });
