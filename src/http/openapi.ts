import { z } from "zod";
import { baseOf } from "../operations/from-text.ts";
import type { Operation, Route } from "../operations/operation.ts";
import { API_BASE, API_BASES, fieldsAt, placeOf, routesOf, splitRoute } from "../operations/routes.ts";
import { SESSION_COOKIE } from "./credentials.ts";

type Json = Record<string, unknown>;

const COMPONENTS = "#/components/schemas/";

const refusal = z
  .object({
    code: z.string().describe("Stable, such as flow.not-found."),
    message: z.string().describe("The problem and the fix together."),
    problem: z.string().optional(),
    fix: z.string().optional(),
  })
  .meta({ id: "Error" });

export function openApiDocument(operations: readonly Operation[], version: string): Json {
  const schemas = new Schemas();
  const paths: Record<string, Json> = {
    [`${API_BASE}/executions/webhook/{namespace}/{flowId}/{key}`]: webhookPath(schemas),
  };
  for (const operation of operations) {
    for (const [index, route] of routesOf(operation).entries()) {
      const { method, path } = splitRoute(route);
      const operationId = index === 0 ? operation.name : `${operation.name}.${index + 1}`;
      const described = { operationId, ...describeRoute(operation, route, schemas) };
      paths[API_BASE + path] = { ...paths[API_BASE + path], [method.toLowerCase()]: described };
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "Tripline", version, description: `Every path is served under ${API_BASES.join(" and ")}.` },
    paths,
    security: [{ bearer: [] }, { basic: [] }, { session: [] }],
    components: {
      schemas: schemas.named,
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        basic: { type: "http", scheme: "basic", description: "Any user name, with a token as the password." },
        session: { type: "apiKey", in: "cookie", name: SESSION_COOKIE },
      },
    },
  };
}

/** Turns zod schemas into JSON Schemas, and gathers those that have an id as the document's components. */
class Schemas {
  readonly named: Json = {};

  of(schema: z.ZodType, io: "input" | "output"): Json {
    // Wrapped, so that a schema with an id becomes a reference even when it is the whole body.
    const converted = z.toJSONSchema(z.tuple([schema]), { io, unrepresentable: "any" });
    const { prefixItems, $defs } = JSON.parse(JSON.stringify(converted).replaceAll('"#/$defs/', `"${COMPONENTS}`));
    Object.assign(this.named, $defs);
    return prefixItems[0];
  }
}

function describeRoute(operation: Operation, route: Route, schemas: Schemas): Json {
  const { name, summary, role, input } = operation;
  const parameters = Object.entries<z.ZodType>(input.shape).flatMap(([field, schema]) => {
    const place = placeOf(operation, field, route);
    if (place === "body" || place === "json") return [];
    const required = place === "path" || !schema.safeParse(undefined).success;
    const { description } = schema;
    return [
      {
        name: operation.headers?.[field] ?? field,
        in: place,
        required,
        description,
        schema: schemas.of(schema, "input"),
      },
    ];
  });
  return {
    summary,
    description: role === "anyone" ? "Needs no credential." : `Needs the role ${role}, or a higher one.`,
    tags: [name.split(".")[0]],
    "x-role": role,
    security: role === "anyone" ? [] : undefined,
    parameters,
    requestBody: requestBodyOf(operation, route, schemas),
    responses: { ...answerOf(operation, schemas), default: refusalResponse(schemas) },
  };
}

function requestBodyOf(operation: Operation, route: Route, schemas: Schemas): Json | undefined {
  const { body, input } = operation;
  if (body) {
    const schema = schemas.of(input.shape[body], "input");
    const types =
      baseOf(input.shape[body]) instanceof z.ZodString
        ? ["application/x-yaml"]
        : ["application/json", "multipart/form-data"];
    return { content: Object.fromEntries(types.map((type) => [type, { schema }])) };
  }
  const fields = fieldsAt(operation, "json", route);
  if (fields.length === 0) return undefined;
  const object = z.object(Object.fromEntries(fields.map((field) => [field, input.shape[field]])));
  return { content: { "application/json": { schema: schemas.of(object, "input") } } };
}

const CONTENT_TYPES = { json: "application/json", events: "text/event-stream", file: "application/octet-stream" };

function answerOf({ output, answer = "json", status }: Operation, schemas: Schemas): Json {
  if (output instanceof z.ZodVoid) return { [status ?? 204]: { description: "Done." } };
  const description = answer === "events" ? "Server-sent events. The data of each has this shape." : "Done.";
  return {
    [status ?? 200]: { description, content: { [CONTENT_TYPES[answer]]: { schema: schemas.of(output, "output") } } },
  };
}

function refusalResponse(schemas: Schemas): Json {
  return {
    description: "A refusal, with its cause.",
    content: { "application/json": { schema: schemas.of(refusal, "output") } },
  };
}

function webhookPath(schemas: Schemas): Json {
  const push = (method: string): Json => ({
    operationId: `webhook.${method}`,
    summary: "Pushes an event to the trigger that has this key. A 2xx means that it is stored.",
    tags: ["webhook"],
    security: [],
    parameters: ["namespace", "flowId", "key"].map((name) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    requestBody: method === "get" ? undefined : { content: { "*/*": {} } },
    responses: {
      200: { description: "The execution that it started, or for a duplicate the first one." },
      202: { description: "Stored, to be started later: it is held or batched." },
      204: { description: "Stored, and filtered out." },
      default: refusalResponse(schemas),
    },
  });
  return { get: push("get"), post: push("post"), put: push("put") };
}
