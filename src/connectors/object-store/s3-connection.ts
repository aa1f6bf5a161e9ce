import type { S3, S3ClientConfig } from "@aws-sdk/client-s3";
import { z } from "zod";
import type { Host } from "../../plugin/ports.ts";
import { awsClientOptions, awsConnectionFields } from "../aws.ts";
import { cachedClient, settingsOf } from "../client-cache.ts";
import { requestTimeoutField } from "../cloud-request.ts";

export const s3ConnectionFields = {
  ...awsConnectionFields,
  forcePathStyle: z.boolean().default(false).describe("Puts the bucket in the URL's path instead of its host name."),
  requestPayer: z.string().optional().describe("`requester`, for a bucket whose readers pay."),
  expectedBucketOwner: z.string().optional().describe("Refuses a bucket that this AWS account does not own."),
};

export const minioConnectionFields = {
  endpoint: z.string().min(1).describe("Address of the server, such as `http://minio:9000`. HTTPS unless it says."),
  region: z.string().optional().describe("The server's region, if it has one."),
  accessKeyId: z.string().optional().describe("Access key. Without one, requests are anonymous."),
  secretKeyId: awsConnectionFields.secretKeyId,
  caPem: z.string().optional().describe("Certificate of the authority that signed the server's, as PEM text."),
  clientPem: z.string().optional().describe("A client certificate and its private key, as PEM text."),
  ssl: z
    .strictObject({
      insecureTrustAllCertificates: z.boolean().default(false).describe("Accepts any certificate. Prefer `caPem`."),
    })
    .optional()
    .describe("TLS options."),
  requestTimeout: requestTimeoutField,
};

export const s3Connection = z.object(s3ConnectionFields);

export type MinioConnection = z.output<z.ZodObject<typeof minioConnectionFields>>;

export type S3Connection = z.output<typeof s3Connection> & {
  anonymous?: boolean;
  tls?: { ca?: string; cert?: string; key?: string; rejectUnauthorized: boolean };
};

const DEFAULTS = s3Connection.parse({});

export function minioAsS3(minio: MinioConnection): S3Connection {
  const { endpoint, region, accessKeyId, secretKeyId, clientPem, requestTimeout } = minio;
  return {
    ...DEFAULTS,
    endpointOverride: endpoint.includes("://") ? endpoint : `https://${endpoint}`,
    forcePathStyle: true,
    region,
    accessKeyId,
    secretKeyId,
    requestTimeout,
    anonymous: accessKeyId === undefined,
    tls: {
      ca: minio.caPem,
      cert: clientPem,
      key: clientPem,
      rejectUnauthorized: !minio.ssl?.insecureTrustAllCertificates,
    },
  };
}

const UNSIGNED: S3ClientConfig = {
  credentials: { accessKeyId: "", secretAccessKey: "" },
  signer: { sign: async (request) => request },
};

export function s3Client(host: Host, connection: S3Connection): Promise<S3> {
  return cachedClient(host, ["s3", connection.tls, settingsOf(s3ConnectionFields, connection)], async () => {
    const { S3 } = await import("@aws-sdk/client-s3");
    return new S3({
      ...(await awsClientOptions(connection)),
      ...(connection.anonymous && UNSIGNED),
      forcePathStyle: connection.forcePathStyle,
      followRegionRedirects: true,
      // Many compatible stores refuse the newer checksums. Each part is covered by its signature all the same.
      requestChecksumCalculation: "WHEN_REQUIRED",
      // A download holds its socket for as long as a task reads, so a bounded pool would starve the listings.
      requestHandler: { httpAgent: { maxSockets: Infinity }, httpsAgent: { maxSockets: Infinity, ...connection.tls } },
    });
  });
}
