import { hash } from "node:crypto";
import { parse as parseYaml, stringify as toYaml, YAMLError } from "yaml";
import { parseJson, toJson } from "../../model/json.ts";
import { escapeMarkup } from "../../model/markup.ts";
import type { Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import type { Encoding } from "../origin.ts";
import { QUOTE_ESCAPES } from "../places/language.ts";
import type { Run } from "../run.ts";
import { asChoice, type Given, mismatch } from "../values/expect.ts";
import { describeValue, printValue } from "../values/print.ts";
import { type Filter, filter, type TemplateFunction, templateFunction, textFilter } from "./builtin.ts";

const STEPS_PER_YAML_CHARACTER = 30;

/** Notes how the text is escaped, so that its place does not escape it again. */
function encodedAs(encoding: Encoding, text: string, run: Run): string {
  run.encoded = { value: text, origin: run.origin, encoding };
  return text;
}

export function formEncode(text: string): string {
  return new URLSearchParams({ "": text }).toString().slice(1);
}

function formDecode(text: string): string {
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    throw mismatch("percent-encoded text", text);
  }
}

function base64Decode(text: string): string {
  if (!/^[\w+/\r\n-]*={0,2}$/.test(text.trim())) throw mismatch("base64", text);
  return Buffer.from(text, "base64").toString();
}

function escapeChar(input: Value, [type]: Given[], run: Run): string {
  const encoding = asChoice(type, { single: "single", double: "double", shell: "shell" } as const);
  const [plain, escaped] = QUOTE_ESCAPES[encoding];
  return encodedAs(encoding, printValue(input).replaceAll(plain, escaped), run);
}

export function readJson(text: Given, run: Run): Value {
  if (text === null) return null;
  if (typeof text !== "string") throw mismatch("JSON text", text, "It needs no parsing: use it as it is.");
  run.spend(text.length / 2);
  try {
    // Files often begin with a byte order mark, which `trimStart` counts as space.
    return parseJson(text.trimStart(), run.limits.maxJsonDepth);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // The engine's message quotes a piece of the text, which may be a piece of a secret.
    const position = /at position \d+/.exec(error.message);
    throw new Fault(
      `Expected JSON but got ${describeValue(text)}${position ? `, with a mistake ${position[0]}` : ""}.`,
    );
  }
}

function writeJson(input: Value, _args: Given[], run: Run): string {
  const text = toJson(input);
  run.spend(text.length / 4);
  return encodedAs("json", run.made(text), run);
}

function readYaml([text]: Given[], run: Run): Value {
  if (text === null) return null;
  if (typeof text !== "string") throw mismatch("YAML text", text);
  run.spend(text.length * STEPS_PER_YAML_CHARACTER);
  try {
    return parseJson(toJson(parseYaml(text, { intAsBigInt: true, logLevel: "error" })), run.limits.maxJsonDepth);
  } catch (error) {
    const line = error instanceof YAMLError ? ` on line ${error.linePos?.[0].line}` : "";
    throw new Fault(`Expected YAML but got ${describeValue(text)}, with a mistake${line}.`);
  }
}

function writeYaml(input: Value, _args: Given[], run: Run): string {
  run.spend(toJson(input).length * STEPS_PER_YAML_CHARACTER);
  return toYaml(input, { lineWidth: 0, aliasDuplicateObjects: false, indentSeq: false });
}

const digest = (algorithm: string): Filter => textFilter([], (text) => hash(algorithm, text));
const jsonFilter = filter([], writeJson, { takesNull: true, glances: true });
const fromJson = templateFunction(["json"], ([text], run) => readJson(text, run));

export const encodingFilters: Record<string, Filter> = {
  toJson: jsonFilter,
  json: jsonFilter,
  yaml: filter([], writeYaml),
  base64encode: textFilter([], (text) => Buffer.from(text).toString("base64")),
  base64decode: textFilter([], base64Decode),
  urlencode: filter([], (input, _args, run) => encodedAs("url", formEncode(printValue(input)), run)),
  urldecode: textFilter([], formDecode),
  escape: filter([], (input, _args, run) => encodedAs("xml", escapeMarkup(printValue(input)), run)),
  escapeChar: filter(["type"], escapeChar),
  md5: digest("md5"),
  sha1: digest("sha1"),
  sha256: digest("sha256"),
  sha512: digest("sha512"),
};

export const encodingFunctions: Record<string, TemplateFunction> = {
  fromJson,
  json: fromJson,
  yaml: templateFunction(["yaml"], readYaml),
};
