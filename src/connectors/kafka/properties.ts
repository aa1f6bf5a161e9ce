// Kafka's client properties, under the Java client's names.
import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";
import { didYouMean } from "../../model/suggest.ts";
import { type Data, isData } from "../../model/value.ts";
import type { ConfigProblem } from "../../plugin/definition.ts";
import { securityProblem } from "./security-rules.ts";

const count = (fallback: number): z.ZodType<number> => z.coerce.number().int().min(0).default(fallback);
const text = z.string().optional();

function oneOf<const Name extends string>(...names: [Name, ...Name[]]): z.ZodType<Name> {
  const inOurCase = (given: unknown = names[0]): unknown =>
    names.find((name) => name.toLowerCase() === String(given).trim().toLowerCase()) ?? given;
  return z.preprocess(inOurCase, z.literal(names, `Use one of: ${names.join(", ")}.`)).prefault(names[0]);
}

/** Where a property has choices, the first is its default. */
const honoured = z.object({
  "bootstrap.servers": z.string("It is missing. Name one or more brokers, as host:port.").trim().min(1),
  "client.id": z.string().default("tripline"),
  "request.timeout.ms": count(30_000),
  "socket.connection.setup.timeout.ms": count(10_000),
  "security.protocol": oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
  "sasl.mechanism": oneOf("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"),
  "sasl.jaas.config": text,
  "sasl.username": text,
  "sasl.password": text,
  "ssl.endpoint.identification.algorithm": oneOf("https", ""),
  "ssl.truststore.type": oneOf("PEM"),
  "ssl.truststore.certificates": text,
  "ssl.truststore.location": text,
  "ssl.keystore.type": oneOf("PEM", "PKCS12"),
  "ssl.keystore.certificate.chain": text,
  "ssl.keystore.key": text,
  "ssl.keystore.location": text,
  "ssl.keystore.password": text,
  "ssl.key.password": text,

  "group.id": text,
  "auto.offset.reset": oneOf("latest", "earliest"),
  "isolation.level": oneOf("read_committed", "read_uncommitted"),
  "allow.auto.create.topics": oneOf("false", "true"),
  "session.timeout.ms": count(10_000),
  "heartbeat.interval.ms": count(1000),
  "max.poll.interval.ms": count(60_000),
  "max.poll.records": z.coerce.number().int().min(1).default(1000),
  "fetch.min.bytes": count(1),
  "fetch.max.bytes": count(8 * 1024 * 1024),
  "fetch.max.wait.ms": count(500),
  "max.partition.fetch.bytes": count(1024 * 1024),

  acks: oneOf("all", "-1", "1", "0"),
  "compression.type": oneOf("none", "gzip", "snappy", "lz4", "zstd"),
  "max.request.size": count(1_000_000),
  "transaction.timeout.ms": count(60_000),
  retries: count(3),
});

export type Properties = z.output<typeof honoured>;

const HONOURED = Object.keys(honoured.shape);

export const propertiesField = z
  .record(z.string(), z.string())
  .describe("Client settings under Kafka's own names, such as `bootstrap.servers`.");

export function readProperties(given: Record<string, string>): Properties {
  const { data, error } = honoured.safeParse(given);
  if (error) {
    const faults = error.issues.map(({ path, message }) => `The Kafka property "${String(path[0])}": ${message}`);
    throw new TriplineError("kafka.bad-property", { problem: faults.join(" ") });
  }
  const unsafe = securityProblem(data);
  if (unsafe) throw new TriplineError(unsafe.code, unsafe);
  return data;
}

function ignoredProperties(given: object): string[] {
  return Object.keys(given).filter((name) => !HONOURED.includes(name));
}

/** Names each property that has no effect, and each whose value is known to be wrong. */
export function checkProperties({ properties }: Data, report: (problem: ConfigProblem) => void): void {
  if (typeof properties === "string") {
    const problem = "The properties come from one template, so those that have no effect in Tripline cannot be named.";
    const fix = "Write the map in the flow, with a template for each value that varies.";
    report({ code: "kafka.unchecked-properties", severity: "warning", path: ["properties"], problem, fix });
  }
  if (!isData(properties)) return;
  for (const name of ignoredProperties(properties)) {
    if (name === "enable.auto.commit" && String(properties[name]) === "false") continue;
    const problem = `The Kafka property "${name}" has no effect in Tripline.`;
    const fix = didYouMean(name, HONOURED) ?? "Remove it. docs/kafka.md lists those that do.";
    report({ code: "kafka.ignored-property", severity: "warning", path: ["properties", name], problem, fix });
  }
  const written = Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, String(value)]));
  for (const { path, message } of honoured.safeParse(written).error?.issues ?? []) {
    const name = String(path[0]);
    if (written[name]?.includes("{{")) continue;
    const problem = `The Kafka property "${name}" cannot be used like this.`;
    report({ code: "kafka.bad-property", path: ["properties", name], problem, fix: message });
  }
  const { data: protocol } = honoured.pick({ "security.protocol": true }).safeParse(written);
  const unsafe = protocol && securityProblem({ ...written, ...protocol });
  if (unsafe) report(unsafe);
}
