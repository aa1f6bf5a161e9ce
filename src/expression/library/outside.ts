import { toJson } from "../../model/json.ts";
import { andThen } from "../../model/maybe.ts";
import type { ScopeFunctions } from "../../model/template.ts";
import { isData, type Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import { Origin } from "../origin.ts";
import type { Run } from "../run.ts";
import { asCondition, asMap, type Given } from "../values/expect.ts";
import { entriesOf, printValue } from "../values/print.ts";
import { optionalText, type TemplateFunction, templateFunction } from "./builtin.ts";
import { formEncode, readJson } from "./encodings.ts";
import { isEmpty } from "./tests.ts";

const STEPS_PER_LOOKUP = 5000;
const STEPS_PER_REQUEST = 500_000;

/** The scope's functions, once it is known that they include `door`. */
export function having<Door extends keyof ScopeFunctions>(
  door: Door,
  { scope }: Run,
): Required<Pick<ScopeFunctions, Door>> {
  const functions: Pick<ScopeFunctions, Door> = scope.functions;
  if (functions[door]) return functions as Required<typeof functions>;
  throw new Fault("This function is not available here.", "Use it in a task of a running flow.");
}

function lookup(
  parameters: string[],
  apply: TemplateFunction["apply"],
  traits?: Partial<TemplateFunction>,
): TemplateFunction {
  return templateFunction(parameters, apply, { outside: true, cost: STEPS_PER_LOOKUP, ...traits });
}

async function kv([key, namespace, errorOnMissing = true]: Given[], run: Run): Promise<Value> {
  const value = await having("kv", run).kv(printValue(key), optionalText(namespace));
  if (value !== undefined || !asCondition(errorOnMissing)) return value ?? null;
  const fix = "Set it first, or give a fallback with ??.";
  throw new Fault(`The KV store has no key "${printValue(key)}".`, fix, "undefined");
}

async function read([path]: Given[], run: Run): Promise<string> {
  const name = printValue(path);
  // A namespace file is the author's own, whoever chose it. Anything with a scheme is not one.
  if (name.includes(":")) run.touch(Origin.data);
  return run.made(await having("readFile", run).readFile(name));
}

async function fileSize([path]: Given[], run: Run): Promise<number> {
  const size = await having("fileSize", run).fileSize(printValue(path));
  if (size === undefined) throw new Fault(`There is no file "${printValue(path)}".`, "Ask fileExists() first.");
  return size;
}

async function http([uri, method, query, body, contentType, headers, accept]: Given[], run: Run): Promise<Value> {
  const pairs = entriesOf(asMap(query ?? {})).map(
    ([name, value]) => `${formEncode(name)}=${formEncode(printValue(value))}`,
  );
  const base = printValue(uri);
  const given = entriesOf(asMap(headers ?? {})).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map(printValue).join(", ") : printValue(value),
  ]);
  const accepted = optionalText(accept) ?? "application/json";
  const response = await having("http", run).http({
    url: pairs.length === 0 ? base : `${base}${base.includes("?") ? "&" : "?"}${pairs.join("&")}`,
    method: optionalText(method)?.toUpperCase() ?? "GET",
    headers: { accept: accepted, ...Object.fromEntries(given) },
    contentType: optionalText(contentType) ?? "application/json",
    body: isData(body) || Array.isArray(body) ? toJson(body) : optionalText(body),
  });
  if (response.code >= 400) throw new Fault(`The server answered ${response.code}.`);
  if (isEmpty(response.body)) return null;
  return accepted.includes("json") ? readJson(response.body, run) : response.body;
}

export const outsideFunctions: Record<string, TemplateFunction> = {
  secret: lookup(["key"], ([key], run) => run.scope.functions.secret(printValue(key))),
  kv: lookup(["key", "namespace?", "errorOnMissing?"], kv),
  read: lookup(["path"], read, { choosesOnly: true }),
  fileSize: lookup(["path"], fileSize),
  isFileEmpty: lookup(["path"], async (args, run) => (await fileSize(args, run)) === 0),
  fileExists: lookup(
    ["path"],
    async ([path], run) => (await having("fileSize", run).fileSize(printValue(path))) !== undefined,
  ),
  fileURI: lookup(["path"], ([path], run) => having("fileUri", run).fileUri(printValue(path))),
  errorLogs: lookup([], (_args, run) =>
    andThen(having("errorLogs", run).errorLogs(), (lines) =>
      lines.map(({ time, attempt, ...line }) => ({
        ...line,
        timestamp: new Date(time).toISOString(),
        attemptNumber: attempt,
      })),
    ),
  ),
  http: lookup(["uri", "method?", "query?", "body?", "contentType?", "headers?", "accept?"], http, {
    cost: STEPS_PER_REQUEST,
  }),
};
