import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";
import { type Data, isData, type Value } from "../../model/value.ts";
import type { ConfigProblem } from "../../plugin/definition.ts";
import type { Host } from "../../plugin/ports.ts";
import { fetchText } from "../http/fetch-text.ts";
import { type AvroSchema, compileAvro } from "./avro.ts";

const URL_PROPERTY = "schema.registry.url";
const USER_PROPERTIES = ["basic.auth.user.info", "schema.registry.basic.auth.user.info"];
const HONOURED = [URL_PROPERTY, ...USER_PROPERTIES, "basic.auth.credentials.source", "bearer.auth.token"];
const NO_SUCH_SCHEMA = 40403;
const LONGEST_SILENCE_MS = 30_000;
/** A zero, then the schema's id. */
const HEADER_BYTES = 5;

export const serdePropertiesField = z
  .record(z.string(), z.string())
  .default({})
  .describe("For AVRO: `schema.registry.url`, and `basic.auth.user.info` or `bearer.auth.token`.");

export function checkSerdeProperties({ serdeProperties }: Data, report: (problem: ConfigProblem) => void): void {
  for (const name of Object.keys(isData(serdeProperties) ? serdeProperties : {})) {
    if (HONOURED.includes(name)) continue;
    const problem = `The serde property "${name}" has no effect in Tripline.`;
    const fix = `Those that do are ${HONOURED.join(", ")}.`;
    report({ code: "kafka.ignored-property", severity: "warning", path: ["serdeProperties", name], problem, fix });
  }
}

/** The registry is at fault, not the record, so the record must be read again later. */
export class RegistryError extends TriplineError {}

function registryError(problem: string, cause?: unknown): RegistryError {
  return new RegistryError("kafka.registry", { problem, fix: `Check ${URL_PROPERTY} in serdeProperties.`, cause });
}

/** Avro in Confluent's framing, with the schemas from a registry. */
export class Registry {
  private readonly schemas = new Map<number, Promise<AvroSchema>>();

  constructor(
    private readonly host: Host,
    private readonly properties: Record<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  async read(bytes: Buffer): Promise<Value> {
    if (bytes.length < HEADER_BYTES || bytes[0] !== 0) throw new Error("it does not begin with a schema's id");
    const id = bytes.readInt32BE(1);
    const schema = this.schemas.get(id) ?? this.fetchSchema(id);
    this.schemas.set(id, schema);
    return (await schema).read(bytes.subarray(HEADER_BYTES));
  }

  /** Registers the schema under the subject, unless it is there already. */
  async writer(subject: string, schemaText: string): Promise<(value: Value) => Buffer> {
    const schema = await compileAvro(schemaText);
    const { id } = await this.ask(`subjects/${encodeURIComponent(subject)}/versions`, { schema: schemaText });
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeInt32BE(Number(id), 1);
    return (value) => Buffer.concat([header, schema.write(value)]);
  }

  private async fetchSchema(id: number): Promise<AvroSchema> {
    const { schema, schemaType = "AVRO" } = await this.ask(`schemas/ids/${id}`);
    if (typeof schema !== "string") {
      // It may yet be registered or restored, and the records that follow should then be read.
      this.schemas.delete(id);
      throw new Error(`the registry has no schema ${id}`);
    }
    if (schemaType !== "AVRO") throw new Error(`schema ${id} is ${schemaType}`);
    return compileAvro(schema);
  }

  /** Tries each of the registry's addresses in turn, as Confluent's client does. */
  private async ask(path: string, body?: Data): Promise<Data> {
    let failure: unknown = registryError("AVRO needs a schema registry.");
    for (const address of this.properties[URL_PROPERTY]?.match(/[^\s,]+/g) ?? []) {
      try {
        return await this.askAt(`${address.replace(/\/$/, "")}/${path}`, body);
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  private async askAt(url: string, body?: Data): Promise<Data> {
    const request = {
      url,
      method: body ? "POST" : "GET",
      headers: this.authorization(),
      contentType: "application/vnd.schemaregistry.v1+json",
      body: body && JSON.stringify(body),
      options: { timeout: { readIdleTimeout: LONGEST_SILENCE_MS } },
    };
    const reply = await fetchText(this.host, request, this.signal).catch((cause: Error) => {
      throw registryError(`The schema registry cannot be reached: ${cause.message}`, cause);
    });
    const answer = (await new Response(reply.body).json().catch(() => undefined)) as Data | undefined;
    if (answer && (reply.code === 200 || answer.error_code === NO_SUCH_SCHEMA)) return answer;
    throw registryError(`The schema registry answered ${reply.code}: ${reply.body.slice(0, 200)}`);
  }

  private authorization(): Record<string, string> {
    const user = USER_PROPERTIES.map((name) => this.properties[name]).find(Boolean);
    const token = this.properties["bearer.auth.token"];
    if (user) return { authorization: `Basic ${Buffer.from(user.trim()).toString("base64")}` };
    return token ? { authorization: `Bearer ${token.trim()}` } : {};
  }
}
