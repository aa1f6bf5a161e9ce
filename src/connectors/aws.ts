import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { z } from "zod";
import type { CheckContext } from "../plugin/definition.ts";
import { duration } from "../plugin/fields.ts";
import { requestTimeoutField } from "./cloud-request.ts";
import { type KeyPairs, missingHalf, requireWholePairs } from "./key-pairs.ts";

/** The keys that every AWS trigger and task shares. Spread them into its config. */
export const awsConnectionFields = {
  region: z.string().optional().describe("Such as `eu-central-1`. By default, `AWS_REGION` or the AWS profile's."),
  endpointOverride: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Address of a service other than AWS's own."),
  compatibilityMode: z.boolean().optional().describe("Has no effect: compatible services need no special mode."),
  accessKeyId: z.string().optional().describe("Access key. Without one, the AWS SDK's default credentials are used."),
  secretKeyId: z.string().optional().describe("The secret that goes with `accessKeyId`."),
  sessionToken: z.string().optional().describe("The token that goes with temporary keys."),
  stsRoleArn: z.string().optional().describe("A role to assume. Its credentials are renewed before they expire."),
  stsRoleExternalId: z.string().optional().describe("The external id that the role's trust policy asks for."),
  stsRoleSessionName: z.string().default("tripline").describe("Names the role's session in CloudTrail."),
  stsRoleSessionDuration: duration().prefault("PT15M").describe("How long each session of the role lasts."),
  stsEndpointOverride: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Address of the token service."),
  webIdentityTokenFile: z.string().optional().describe("A file with an OIDC token, to exchange for `stsRoleArn`."),
  requestTimeout: requestTimeoutField,
};

export type AwsConnection = z.output<z.ZodObject<typeof awsConnectionFields>>;

const PAIRS: KeyPairs = {
  accessKeyId: ["secretKeyId"],
  secretKeyId: ["accessKeyId"],
  sessionToken: ["accessKeyId"],
  webIdentityTokenFile: ["stsRoleArn"],
  stsRoleExternalId: ["stsRoleArn"],
};

export function checkAwsConnection({ given, report }: CheckContext<unknown>): void {
  const half = missingHalf(PAIRS, given);
  if (half) report(half);
}

type Credentials = S3ClientConfig["credentials"];

export interface AwsClientOptions {
  region: string | undefined;
  endpoint: string | undefined;
  credentials: Credentials;
}

/** Compatible services want some region in the signature, and most accept this one. */
export const FALLBACK_REGION = "us-east-1";

/** What the constructor of any AWS SDK client takes. */
export async function awsClientOptions(connection: AwsConnection): Promise<AwsClientOptions> {
  const endpoint = connection.endpointOverride;
  const region = connection.region ?? (endpoint && (process.env.AWS_REGION ?? FALLBACK_REGION));
  return { region, endpoint, credentials: await credentialsFor(connection, region) };
}

async function credentialsFor(connection: AwsConnection, region: string | undefined): Promise<Credentials> {
  const { stsRoleArn, stsRoleSessionName, webIdentityTokenFile } = connection;
  requireWholePairs(PAIRS, connection);
  if (!stsRoleArn) return staticKeys(connection);
  const { fromTemporaryCredentials, fromTokenFile } = await import("@aws-sdk/credential-providers");
  const clientConfig = { region, endpoint: connection.stsEndpointOverride };
  const durationSeconds = Math.round(connection.stsRoleSessionDuration / 1000);
  if (webIdentityTokenFile) {
    const role = { roleArn: stsRoleArn, roleSessionName: stsRoleSessionName, durationSeconds };
    return fromTokenFile({ ...role, webIdentityTokenFile, clientConfig });
  }
  return fromTemporaryCredentials({
    masterCredentials: staticKeys(connection),
    clientConfig,
    params: {
      RoleArn: stsRoleArn,
      RoleSessionName: stsRoleSessionName,
      ExternalId: connection.stsRoleExternalId,
      DurationSeconds: durationSeconds,
    },
  });
}

function staticKeys({ accessKeyId, secretKeyId, sessionToken }: AwsConnection): Credentials {
  if (!accessKeyId || !secretKeyId) return undefined;
  // A secret kept in a file often ends in a line break.
  return { accessKeyId: accessKeyId.trim(), secretAccessKey: secretKeyId.trim(), sessionToken: sessionToken?.trim() };
}
