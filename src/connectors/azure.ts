import type { TokenCredential } from "@azure/identity";
import { z } from "zod";
import { describeError, TriplineError } from "../model/problem.ts";
import type { CheckContext } from "../plugin/definition.ts";
import { requestTimeoutField } from "./cloud-request.ts";
import { type KeyPairs, missingHalf, requireWholePairs } from "./key-pairs.ts";

export const entraFields = {
  tenantId: z.string().optional().describe("The Microsoft Entra tenant to sign in to."),
  clientId: z.string().optional().describe("The Entra application or user-assigned managed identity."),
  clientSecret: z.string().optional().describe("The application's secret. Without it, the machine's identity is used."),
};

/** The keys that every Azure Storage trigger and task shares. The first kind of credential that is set is used. */
export const azureConnectionFields = {
  endpoint: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Such as `https://account.blob.core.windows.net`."),
  connectionString: z.string().optional().describe("The account's connection string, which holds its endpoints too."),
  sharedKeyAccountName: z.string().optional().describe("The account's name, for a shared key."),
  sharedKeyAccountAccessKey: z.string().optional().describe("The account's access key."),
  sasToken: z.string().optional().describe("A shared access signature."),
  ...entraFields,
  requestTimeout: requestTimeoutField,
};

export type AzureConnection = z.output<z.ZodObject<typeof azureConnectionFields>>;

const PAIRS: KeyPairs = { sharedKeyAccountAccessKey: ["sharedKeyAccountName"], clientSecret: ["tenantId", "clientId"] };

export function checkAzureConnection({ given, report }: CheckContext<unknown>): void {
  if (given.connectionString !== undefined) return;
  // Beside another credential, the account's name only stands for its endpoint.
  const signsInOtherwise = (given.sasToken ?? given.clientId) !== undefined;
  const pairs = signsInOtherwise ? PAIRS : { ...PAIRS, sharedKeyAccountName: ["sharedKeyAccountAccessKey"] };
  const half = missingHalf(pairs, given);
  if (half) report(half);
}

// The SDK's own waits, of 4 s and up, would outlast the request's deadline and hide the service's answer.
const CLIENT_OPTIONS = { retryOptions: { maxTries: 4, retryDelayInMs: 200, maxRetryDelayInMs: 2000 } };

/** The Blob and Queue SDKs have the same shape, each with classes of its own. */
interface AzureSdk<Client, SharedKey> {
  Service: {
    new (url: string, credential?: NoInfer<SharedKey> | TokenCredential, options?: typeof CLIENT_OPTIONS): Client;
    fromConnectionString(connectionString: string, options?: typeof CLIENT_OPTIONS): Client;
  };
  SharedKey: new (account: string, key: string) => SharedKey;
}

export async function azureServiceClient<Client, SharedKey>(
  { Service, SharedKey }: AzureSdk<Client, SharedKey>,
  connection: AzureConnection,
  endpoint: string | undefined,
): Promise<Client> {
  const { connectionString, sharedKeyAccountName, sharedKeyAccountAccessKey, sasToken } = connection;
  if (connectionString !== undefined) {
    try {
      return Service.fromConnectionString(connectionString.trim(), CLIENT_OPTIONS);
    } catch (error) {
      throw badConnection(`"connectionString" cannot be read: ${describeError(error)}.`, "Copy it anew from Azure.");
    }
  }
  if (!endpoint) throw badConnection("The storage account is not named.", 'Set "endpoint" or "connectionString".');
  requireWholePairs(PAIRS, connection);
  if (sharedKeyAccountName && sharedKeyAccountAccessKey !== undefined) {
    return new Service(endpoint, new SharedKey(sharedKeyAccountName, sharedKeyAccountAccessKey.trim()), CLIENT_OPTIONS);
  }
  const url = new URL(endpoint);
  if (sasToken !== undefined) url.search = sasToken.trim();
  const signed = sasToken !== undefined || url.searchParams.has("sig");
  return new Service(url.href, signed ? undefined : await entraIdentity(connection), CLIENT_OPTIONS);
}

export async function entraIdentity({
  tenantId,
  clientId,
  clientSecret,
}: Pick<AzureConnection, keyof typeof entraFields>): Promise<TokenCredential> {
  const { ClientSecretCredential, DefaultAzureCredential } = await import("@azure/identity");
  requireWholePairs(PAIRS, { tenantId, clientId, clientSecret });
  return tenantId && clientId && clientSecret !== undefined
    ? new ClientSecretCredential(tenantId, clientId, clientSecret.trim())
    : new DefaultAzureCredential({ tenantId, managedIdentityClientId: clientId });
}

export function blobEndpoint({ endpoint, sharedKeyAccountName }: AzureConnection): string | undefined {
  if (!endpoint) return sharedKeyAccountName && `https://${sharedKeyAccountName}.blob.core.windows.net`;
  // A Data Lake account serves the same files through its Blob endpoint.
  return endpoint.replace(/\.dfs\.(?=core\.|storage\.azure\.)/, ".blob.");
}

/** Tells one account from another without its credentials, whichever way it is reached. */
export function azureAccountOf(connection: AzureConnection): string {
  const setting = (name: string): string | undefined =>
    new RegExp(`(?:^|;)\\s*${name}=([^;\\s]+)`, "i").exec(connection.connectionString ?? "")?.[1];
  const endpoint = connection.connectionString ? setting("BlobEndpoint") : blobEndpoint(connection);
  if (!endpoint || !URL.canParse(endpoint)) return setting("AccountName") ?? "devstoreaccount1";
  const { host, pathname } = new URL(endpoint);
  // An emulator has the account in its path.
  return /^([^.]+)\.(?:[^.]+\.)?blob\./.exec(host)?.[1] ?? (pathname.split("/")[1] || host);
}

function badConnection(problem: string, fix: string): TriplineError {
  return new TriplineError("azure.bad-connection", { problem, fix });
}
