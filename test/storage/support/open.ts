import { z } from "zod";
import { azureConnectionFields } from "../../../src/connectors/azure.ts";
import { openAzureBlob } from "../../../src/connectors/object-store/azure-blob.ts";
import { openS3 } from "../../../src/connectors/object-store/s3.ts";
import { s3Connection } from "../../../src/connectors/object-store/s3-connection.ts";
import { systemClock } from "../../../src/model/clock.ts";

/** Enough of a host for a connector that is used without a service. */
export const bareHost = { clock: systemClock, shared: (create) => create() };

export const azureConnection = (keys: object) => z.object(azureConnectionFields).parse(keys);

export const s3Store = (keys: object, bucket: string) => openS3(bareHost, s3Connection.parse(keys), bucket);

export const azureStore = (keys: object, container: string) =>
  openAzureBlob(bareHost, azureConnection(keys), container);

export async function listed(store, listing = {}) {
  const objects = [];
  for await (const page of store.list(listing)) objects.push(...page);
  return objects;
}
