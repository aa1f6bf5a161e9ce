import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import type { Command } from "commander";
import { CERTIFICATE_FAULTS } from "../model/certificates.ts";
import { parseJson, toJson } from "../model/json.ts";
import { linesIn } from "../model/lines.ts";
import { describeError, type ErrorKind, TriplineError } from "../model/problem.ts";
import { textChunks } from "../model/text-chunks.ts";
import { LARGEST_PAGE, type List, wholeList } from "../operations/lists.ts";
import { readLocalFile } from "../operations/local-files.ts";
import type { InputOf, Operation, OutputOf } from "../operations/operation.ts";
import { API_BASE, fieldsAt, fillPath, splitRoute } from "../operations/routes.ts";
import { type Content, formContent, sendRequest } from "./request.ts";

export interface RemoteOptions {
  url?: string;
  token?: string;
  data?: string;
  json?: boolean;
}

/** Gives a command the options of one that talks to a service, and `--json`. */
export function remote(command: Command): Command {
  return command
    .option("--json", "print JSON, for programs")
    .option("--url <url>", "the service; by default TRIPLINE_URL, or the one that runs on --data")
    .option("--token <token>", "by default TRIPLINE_TOKEN, or the one in --data")
    .option("--data <folder>", "the data folder of a service on this machine; by default TRIPLINE_DATA, or .tripline");
}

export async function connect(options: RemoteOptions): Promise<Client> {
  const { TRIPLINE_URL, TRIPLINE_TOKEN, TRIPLINE_DATA, TRIPLINE_PORT = "" } = process.env;
  const data = options.data || TRIPLINE_DATA || ".tripline";
  const given = options.url || TRIPLINE_URL;
  const usual = `http://127.0.0.1:${/^\d+$/.test(TRIPLINE_PORT) ? TRIPLINE_PORT : 8080}`;
  const url = parseUrl(given || (await readLocalFile(data, "url")) || usual);
  // The token in the data folder never leaves this machine unasked.
  const isLocal = !given || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const token = options.token || TRIPLINE_TOKEN || (isLocal ? await readLocalFile(data, "token") : undefined);
  return new Client(url.origin + url.pathname.replace(/\/$/, ""), token?.trim());
}

function parseUrl(text: string): URL {
  const full = text.includes("://") ? text : `http://${text}`;
  if (URL.canParse(full)) return new URL(full);
  throw new TriplineError("cli.bad-url", {
    problem: `"${text}" is not a URL.`,
    fix: "Give one such as http://host:8080.",
  });
}

const KINDS: Record<number, ErrorKind> = {
  401: "unauthorized",
  403: "forbidden",
  404: "not-found",
  502: "unavailable",
  503: "unavailable",
  504: "unavailable",
};

/** Calls operations by their declarations. A refusal is thrown as a TriplineError. */
export class Client {
  constructor(
    readonly url: string,
    private readonly token: string | undefined,
  ) {}

  async call<O extends Operation>(operation: O, input: InputOf<O>): Promise<OutputOf<O>> {
    const response = await this.send(operation, input);
    const text = await readText(this.chunksOf(response));
    if (text === "") return undefined as OutputOf<O>;
    // Such as the page of a proxy that wants a sign-in.
    if (!response.headers["content-type"]?.includes("json")) throw notOurs(response.statusCode);
    return parseJson(text) as OutputOf<O>;
  }

  /** Every page of a list, as one. */
  async callForAll<O extends Operation>(operation: O, input: InputOf<O>): Promise<OutputOf<O>> {
    let all: unknown[] = [];
    for (let page = 1; ; page++) {
      const { results } = (await this.call(operation, { ...input, page, size: LARGEST_PAGE })) as List<unknown>;
      all = all.concat(results);
      if (results.length < LARGEST_PAGE) return wholeList(all) as OutputOf<O>;
    }
  }

  /** For an operation that answers with events. */
  async *follow<O extends Operation>(operation: O, input: InputOf<O>): AsyncGenerator<OutputOf<O>> {
    let failed = false;
    // In later versions of Node, `readline` also ends a line at U+2028, which JSON leaves as it is.
    for await (const line of linesIn(textChunks(await this.download(operation, input)), Infinity)) {
      failed ||= line === "event: failure";
      if (!line.startsWith("data: ")) continue;
      if (failed) throw refusal(503, line.slice("data: ".length));
      yield parseJson(line.slice("data: ".length)) as OutputOf<O>;
    }
  }

  async download<O extends Operation>(operation: O, input: InputOf<O>): Promise<Readable> {
    return Readable.from(this.chunksOf(await this.send(operation, input)), { objectMode: false });
  }

  private async *chunksOf(response: IncomingMessage): AsyncGenerator<Uint8Array> {
    try {
      yield* response;
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  private async send(operation: Operation, input: Record<string, unknown>): Promise<IncomingMessage> {
    const { method, path } = splitRoute(operation.route);
    const url = new URL(this.url + API_BASE + fillPath(path, (field) => encodeURIComponent(String(input[field]))));
    for (const field of fieldsAt(operation, "query")) {
      for (const value of [input[field] ?? []].flat()) url.searchParams.append(field, String(value));
    }
    const headers: Record<string, string> = this.token ? { authorization: `Bearer ${this.token}` } : {};
    for (const [field, name] of Object.entries(operation.headers ?? {})) {
      if (input[field] !== undefined) headers[name] = String(input[field]);
    }
    const response = await sendRequest(method, url, headers, contentOf(operation, input)).catch((error: unknown) => {
      throw this.unreachable(error);
    });
    const { statusCode = 0 } = response;
    if (statusCode < 300) return response;
    const text = await readText(this.chunksOf(response));
    const { location } = response.headers;
    throw statusCode < 400 && location ? this.redirected(location) : refusal(statusCode, text);
  }

  private redirected(location: string): TriplineError {
    return new TriplineError("cli.redirected", {
      problem: `${this.url} redirects to ${location}, and the token is not sent on.`,
      fix: "If the service is there, name it with --url.",
    });
  }

  private unreachable(cause: unknown): TriplineError {
    const fault = CERTIFICATE_FAULTS.find(({ when }) => when.test((cause as NodeJS.ErrnoException).code ?? ""));
    if (fault) {
      const problem = `The certificate of ${this.url} is not trusted: ${describeError(cause)}.`;
      return new TriplineError("cli.bad-certificate", { kind: "unavailable", problem, fix: fault.fix });
    }
    return new TriplineError("cli.unreachable", {
      kind: "unavailable",
      problem: `No service answers at ${this.url}: ${describeError(cause)}.`,
      fix: "Start one with `tripline serve`, or name it with --url or --data.",
    });
  }
}

function contentOf(operation: Operation, input: Record<string, unknown>): Content | undefined {
  const json = (value: unknown): Content => ({ type: "application/json", body: Buffer.from(toJson(value)) });
  if (!operation.body) {
    const fields = fieldsAt(operation, "json");
    return fields.length > 0 ? json(Object.fromEntries(fields.map((field) => [field, input[field]]))) : undefined;
  }
  const body = input[operation.body];
  if (body === undefined) return undefined;
  if (typeof body === "string") return { type: "text/plain;charset=UTF-8", body: Buffer.from(body) };
  const entries = Object.entries(body ?? {});
  if (!entries.some(([, value]) => value instanceof Blob)) return json(body);
  const form = new FormData();
  for (const [name, value] of entries) {
    form.append(name, value instanceof Blob || typeof value === "string" ? value : toJson(value));
  }
  return formContent(form);
}

function refusal(status: number, text: string): TriplineError {
  try {
    const { code, message, problem = message, fix } = JSON.parse(text);
    if (problem) return new TriplineError(code, { kind: KINDS[status], problem, fix });
  } catch {
    // It came from a proxy, or from some other program.
  }
  return notOurs(status);
}

function notOurs(status = 0): TriplineError {
  return new TriplineError("cli.bad-answer", {
    kind: KINDS[status],
    problem: `The answer was ${status}, and not from Tripline.`,
    fix: "Check --url.",
  });
}
