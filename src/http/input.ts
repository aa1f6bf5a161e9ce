import { z } from "zod";
import { parseJson } from "../model/json.ts";
import type { Limits } from "../model/limits.ts";
import { describeError, TriplineError } from "../model/problem.ts";
import { didYouMean } from "../model/suggest.ts";
import { baseOf, fromText } from "../operations/from-text.ts";
import { parseJsonObject } from "../operations/json-object.ts";
import type { Operation, Route } from "../operations/operation.ts";
import { fieldsAt } from "../operations/routes.ts";
import type { Body } from "./body.ts";
import type { Exchange } from "./exchange.ts";
import { NARROWING_PARAMETERS, withPlainFilters } from "./kestra-filters.ts";
import { parseQuery } from "./query.ts";

type Given = Record<string, unknown>;

interface Arrival {
  exchange: Exchange;
  body: Body;
  limits: Limits;
}

/** Anyone may send these, and they hold no more than a name and a password. */
const STRANGERS_BODY_BYTES = 16 * 1024;

/** Says why the path's parameters cannot be this operation's, if so. */
export function pathMisfit({ input }: Operation, exchange: Exchange): string | undefined {
  for (const [field, text] of Object.entries<string>(exchange.req.param())) {
    const schema = input.shape[field];
    const { error } = z.safeParse(schema, fromText(schema, [text]));
    if (error) return `${error.issues[0]?.message}.`;
  }
  return undefined;
}

/** Gathers an operation's input from the parts of a request. Checking it is left to the operation's schema. */
export async function readInput(operation: Operation, route: Route, arrival: Arrival): Promise<Given> {
  const { req } = arrival.exchange;
  const texts = withPlainFilters(parseQuery(new URL(req.url).search), queryFields(operation, route));
  for (const [field, name] of Object.entries(operation.headers ?? {})) texts[field] = [req.header(name) ?? ""];
  const inPath = Object.entries<string>(req.param()).map(([field, text]): [string, string[]] => [field, [text]]);

  const takesBody = operation.body !== undefined || fieldsAt(operation, "json", route).length > 0;
  const body = takesBody ? await readBody(operation, arrival) : undefined;
  return { ...typed(operation, Object.entries(texts)), ...body, ...typed(operation, inPath) };
}

/** The query may also hold what would go in a JSON body. */
function queryFields(operation: Operation, route: Route): string[] {
  return [...fieldsAt(operation, "query", route), ...fieldsAt(operation, "json", route)];
}

function typed({ input, route }: Operation, texts: [field: string, texts: string[]][]): Given {
  const fields = Object.keys(input.shape);
  const wanted = texts.filter(
    ([field]) => !route.startsWith("GET") || fields.includes(field) || isMeantAsFilter(field, fields),
  );
  const schemaOf = (field: string): z.ZodType => (Object.hasOwn(input.shape, field) ? input.shape[field] : z.string());
  return Object.fromEntries(wanted.map(([field, each]) => [field, fromText(schemaOf(field), each)]));
}

/** Kestra's clients add parameters that a read can do without. One that was to narrow it is kept, and so refused. */
function isMeantAsFilter(parameter: string, fields: string[]): boolean {
  return NARROWING_PARAMETERS.has(parameter) || (parameter.length > 3 && didYouMean(parameter, fields) !== undefined);
}

async function readBody(operation: Operation, { exchange, body, limits }: Arrival): Promise<Given> {
  const { body: field, input, role } = operation;
  const bytes = await body.read(role === "anyone" ? STRANGERS_BODY_BYTES : undefined);
  if (field && baseOf(input.shape[field]) instanceof z.ZodString) return { [field]: decode(bytes) };
  if (bytes.length === 0) return {};

  const takesList = field && z.safeParse(input.shape[field], []).success;
  if (takesList) {
    return { [field]: reading("JSON", () => parseJson(decode(bytes), limits.maxJsonDepth)) };
  }
  const type = exchange.req.header("content-type") ?? "";
  const value =
    field && isForm(type, bytes) ? await parseForm(bytes, type) : parseObject(decode(bytes), limits.maxJsonDepth);
  return field ? { [field]: value } : value;
}

function isForm(type: string, bytes: Buffer): boolean {
  if (/^multipart\/form-data/i.test(type)) return true;
  // curl calls JSON a form unless it is told otherwise.
  return /^application\/x-www-form-urlencoded/i.test(type) && /^[\w.%+-]+=/.test(bytes.toString("latin1", 0, 1000));
}

function decode(bytes: Buffer): string {
  return reading("UTF-8 text", () => new TextDecoder("utf-8", { fatal: true }).decode(bytes));
}

function parseObject(text: string, maxDepth: number): Given {
  return parseJsonObject(text, { name: "The body", code: "request.bad-body", fix: "Send {...}.", maxDepth });
}

/** A field is text or a File, and a list when it is repeated. */
async function parseForm(bytes: Buffer, type: string): Promise<Given> {
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData().catch((error) => {
    throw unreadable("a form", error);
  });
  const fields = new Map<string, unknown[]>();
  for (const [name, value] of form) {
    if (!fields.get(name)?.push(value)) fields.set(name, [value]);
  }
  return Object.fromEntries(Array.from(fields, ([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

function reading<T>(format: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof TriplineError ? error : unreadable(format, error);
  }
}

function unreadable(format: string, cause: unknown): TriplineError {
  const problem = `The body is not ${format}: ${describeError(cause).replace(/\.$/, "")}.`;
  return new TriplineError("request.bad-body", { problem, cause });
}
