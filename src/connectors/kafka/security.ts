import { readFile } from "node:fs/promises";
import type { ConnectionOptions } from "node:tls";
import type { SASLOptions } from "kafkajs";
import { TriplineError } from "../../model/problem.ts";
import type { Properties } from "./properties.ts";
import { NO_LOGIN, usesSasl, usesTls } from "./security-rules.ts";

const PEM_BLOCK = /(-----BEGIN [^-]+-----)([^-]+)(-----END [^-]+-----)/g;

export async function tlsOptions(properties: Properties): Promise<ConnectionOptions | undefined> {
  if (!usesTls(properties)) return undefined;
  const truststore = await readStore(properties["ssl.truststore.location"]);
  const keystore = await readStore(properties["ssl.keystore.location"]);
  const keystorePem = keystore?.includes("-----BEGIN") ? keystore.toString() : undefined;
  if (truststore && !truststore.includes("-----BEGIN")) {
    throw new TriplineError("kafka.truststore", {
      problem: "ssl.truststore.location does not hold PEM certificates.",
      fix: "Export them with `keytool -list -rfc -keystore FILE`.",
    });
  }
  const isPkcs12 = keystore !== undefined && keystorePem === undefined;
  const { "ssl.key.password": keyPassword, "ssl.keystore.password": storePassword } = properties;
  const options: ConnectionOptions = {
    ca: withLineBreaks(properties["ssl.truststore.certificates"] ?? truststore?.toString()),
    cert: withLineBreaks(properties["ssl.keystore.certificate.chain"]) ?? keystorePem,
    key: withLineBreaks(properties["ssl.keystore.key"]) ?? keystorePem,
    pfx: isPkcs12 ? keystore : undefined,
    passphrase: isPkcs12 ? (storePassword ?? keyPassword) : (keyPassword ?? storePassword),
  };
  if (properties["ssl.endpoint.identification.algorithm"] === "") options.checkServerIdentity = () => undefined;
  return options;
}

/** A file's path or, as Kestra has it, its content in base64. */
async function readStore(location: string | undefined): Promise<Buffer | undefined> {
  if (location === undefined) return undefined;
  return /^[\w+/=\s]{400,}$/.test(location) ? Buffer.from(location, "base64") : readFile(location);
}

/** Kafka takes PEM on one line, as a properties file gives it. OpenSSL does not. */
function withLineBreaks(pem: string | undefined): string | undefined {
  return (
    pem
      ?.match(PEM_BLOCK)
      ?.map((block) =>
        block.replace(PEM_BLOCK, (_all, begin, body, end) => `${begin}${body.replace(/\s+/g, "\n")}${end}`),
      )
      .join("\n") ?? pem
  );
}

export function saslOptions(properties: Properties): SASLOptions | undefined {
  if (!usesSasl(properties)) return undefined;
  const jaas = properties["sasl.jaas.config"] ?? "";
  const username = properties["sasl.username"] ?? jaasOption(jaas, "username");
  const password = properties["sasl.password"]?.trim() ?? jaasOption(jaas, "password");
  if (username === undefined || password === undefined) throw new TriplineError(NO_LOGIN.code, NO_LOGIN);
  return { mechanism: properties["sasl.mechanism"].toLowerCase(), username, password } as SASLOptions;
}

function jaasOption(jaas: string, name: string): string | undefined {
  const [, , quoted, bare] =
    new RegExp(`\\b${name}\\s*=\\s*(?:(["'])((?:\\\\.|(?!\\1).)*)\\1|([^\\s;]+))`, "s").exec(jaas) ?? [];
  return quoted?.replace(/\\(.)/g, "$1").trim() ?? bare;
}
