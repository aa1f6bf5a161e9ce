// Which security properties go together. Only their presence counts, so a flow can be checked without its secrets.
import type { ConfigProblem } from "../../plugin/definition.ts";

type Secured = Record<string, unknown> & { "security.protocol": string };

const TLS = ["ssl.truststore.certificates", "ssl.truststore.location", "ssl.keystore.key", "ssl.keystore.location"];
const SASL = ["sasl.jaas.config", "sasl.username", "sasl.password"];

export const NO_LOGIN: ConfigProblem = {
  code: "kafka.no-credentials",
  path: ["properties", "security.protocol"],
  problem: "security.protocol asks for SASL, but the user or the password is missing.",
  fix: "Set sasl.username and sasl.password, or sasl.jaas.config.",
};

export function usesTls(properties: Secured): boolean {
  return properties["security.protocol"].endsWith("SSL");
}

export function usesSasl(properties: Secured): boolean {
  return properties["security.protocol"].startsWith("SASL");
}

export function securityProblem(properties: Secured): ConfigProblem | undefined {
  const isSet = (name: string): boolean => properties[name] !== undefined;
  // Connecting without it would be less safe than the author believes.
  const unused = (name: string, protocols: string): ConfigProblem => ({
    code: "kafka.unused-security",
    path: ["properties", name],
    problem: `${name} is set, but security.protocol is ${properties["security.protocol"]}.`,
    fix: `Set security.protocol to ${protocols}.`,
  });

  const tls = TLS.find(isSet);
  const sasl = SASL.find(isSet);
  if (tls && !usesTls(properties)) return unused(tls, "SSL or SASL_SSL");
  if (sasl && !usesSasl(properties)) return unused(sasl, "SASL_SSL or SASL_PLAINTEXT");
  const hasLogin = isSet("sasl.jaas.config") || (isSet("sasl.username") && isSet("sasl.password"));
  return usesSasl(properties) && !hasLogin ? NO_LOGIN : undefined;
}
