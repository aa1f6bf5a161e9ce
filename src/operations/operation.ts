import type { Readable } from "node:stream";
import type { z } from "zod";
import type { Masker } from "../model/masking.ts";
import type { Caller, Role } from "../model/roles.ts";
import type { MaybePromise } from "../model/value.ts";
import type { Access } from "./people/access.ts";
import type { Service } from "./service.ts";

export type Method = "GET" | "POST" | "PUT" | "DELETE";

/** Such as `GET /executions/{id}`, below the API's base. Each name in braces is a field of the input. */
export type Route = `${Method} /${string}`;

/** What a handler is given besides its input. */
export interface Context extends Masker {
  readonly service: Service;
  readonly access: Access;
  readonly caller: Caller;
  /** How the caller reaches the service, such as `https://tripline.example.com`. */
  readonly origin: string;
  /** Aborts when the caller has gone or the service stops. */
  readonly signal: AbortSignal;
  readonly browser: Browser;
}

/** The other end of the connection, for signing in and out. */
export interface Browser {
  readonly address: string;
  readonly session: string | undefined;
  /** Undefined ends the session. */
  setSession(secret: string | undefined): void;
}

export interface Download {
  name: string;
  size: number;
  body: Readable;
}

interface Answers<Output> {
  json: MaybePromise<Output>;
  /** Server-sent events. A refusal must come before the first. */
  events: AsyncIterable<Output>;
  file: Promise<Download>;
}

export type AnswerKind = keyof Answers<unknown>;

/** One thing that a user can ask. Its route, its entry in the OpenAPI document and the CLI's call come from this. */
export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Kind extends AnswerKind = AnswerKind,
  Name extends string = string,
  Path extends Route = Route,
> {
  /** `family.verb`. */
  name: Name;
  summary: string;
  route: Path;
  /** Kestra's other routes for the same thing. */
  aliases?: Route[];
  /** The least role that may ask. */
  role: Role | "anyone";
  /** Fields that are not in the path come from the query for GET and DELETE, and otherwise from a JSON body. */
  input: Input;
  /** Makes the whole body this one field: as text for a string, else from JSON or a form. The rest go in the query. */
  body?: string;
  /** Fields that come from headers, with each header's name. */
  headers?: Record<string, string>;
  /** `z.void()` answers with no body. For `events`, the shape of each. */
  output: Output;
  answer?: Kind;
  /** In place of 200, or of 204 for no body. */
  status?: 202;
  /**
   * Every method but GET is recorded with who asked and the path. This names what is changed instead, or opts out.
   * It is asked before the change, and again with the output.
   */
  audit?: false | { subject(input: z.output<Input>, output?: z.output<Output>): string | undefined };
  handle(input: z.output<Input>, context: Context): Answers<z.output<Output>>[Kind];
}

export function defineOperation<
  Input extends z.ZodObject,
  Output extends z.ZodType,
  const Name extends string,
  const Path extends Route,
  Kind extends AnswerKind = "json",
>(operation: Operation<Input, Output, Kind, Name, Path>): Operation<Input, Output, Kind, Name, Path> {
  return operation;
}

export type InputOf<O extends Operation> = z.input<O["input"]>;
export type OutputOf<O extends Operation> = z.output<O["output"]>;
