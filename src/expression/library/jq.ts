import { parseJson, toJson } from "../../model/json.ts";
import type { MaybePromise, Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import type { Run } from "../run.ts";
import { memberOf } from "../values/access.ts";
import type { Given } from "../values/expect.ts";
import { printValue } from "../values/print.ts";
import { type Filter, filter } from "./builtin.ts";
import { readJson } from "./encodings.ts";
import { StoppableThread } from "./stoppable-thread.ts";

const PLAIN_PATH = /^(?:\.[A-Za-z_]\w*(?:\[(?:0|[1-9]\d*)\])*)+$/;
const LONGEST_COMPLAINT = 500;

interface JqAnswer {
  /** One JSON value on each line. */
  stdout: string;
  stderr: string;
  exitCode: number;
}

// jq is a whole language, and its programs may never end.
const thread = new StoppableThread<{ input: string; program: string }, JqAnswer>({
  name: "The jq program",
  library: "jq-wasm",
  deadlineSeconds: 5,
  prepare: `async ({ loadJq }) => {
    const jq = await loadJq();
    return ({ input, program }) => jq.raw(input, program, ["--compact-output"]);
  }`,
});

function jq(input: Value, [expression]: Given[], run: Run): MaybePromise<Value> {
  const document = typeof input === "string" ? readJson(input, run) : input;
  const program = printValue(expression);
  const found = PLAIN_PATH.test(program) ? follow(program, document) : undefined;
  return found === undefined ? runProgram(program, document, run) : [found];
}

/** Most programs are a path such as `.items[0].id`. One that leads to a value needs no trip to jq, which takes milliseconds. */
function follow(path: string, document: Value): Given {
  const keys = path.match(/\w+/g) ?? [];
  return keys.reduce<Given>(
    (value, key) => (/^\d/.test(key) === Array.isArray(value) ? memberOf(value, key) : undefined),
    document,
  );
}

async function runProgram(program: string, document: Value, run: Run): Promise<Value> {
  // The space keeps a program that begins with "-" from being read as an option.
  const { answer, milliseconds } = await thread.ask({ input: toJson(document), program: ` ${program}` });
  const { stdout, stderr, exitCode } = answer;
  run.spendTime(milliseconds);
  if (exitCode !== 0) throw new Fault(`jq failed: ${complaintIn(stderr)}`);
  run.allowSize(stdout.length);
  return parseJson(`[${stdout.trim().replaceAll("\n", ",")}]`, run.limits.maxJsonDepth + 1);
}

/** Without the values that jq quotes, since it cuts them short and a piece of a secret would get past masking. */
function complaintIn(stderr: string): string {
  const [firstLine = ""] = stderr.trim().split("\n");
  if (firstLine.length > LONGEST_COMPLAINT) return "its message is too long to show.";
  return firstLine.replace(/^jq: error(?: \(at [^)]*\))?: /, "").replace(/ \(["[{].*?\.\.\..*?\)/g, "");
}

export const jqFilter: Filter = filter(["expression"], jq, { cost: 1000 });
