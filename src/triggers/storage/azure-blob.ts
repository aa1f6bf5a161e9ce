import { z } from "zod";
import { azureAccountOf, azureConnectionFields, checkAzureConnection } from "../../connectors/azure.ts";
import { openAzureQueue } from "../../connectors/azure-queue.ts";
import { openAzureBlob } from "../../connectors/object-store/azure-blob.ts";
import { blobView } from "../../connectors/object-store/object-data.ts";
import { cloudFields, notificationFields, onFailureField, watchFields } from "./fields.ts";
import { blobNotifications } from "./notifications/azure-blob.ts";
import type { Place } from "./watch.ts";
import { defineWatcher } from "./watcher.ts";

const place = z.strictObject({
  container: z.string().min(1).optional().describe("The watched container by default."),
  name: z.string().default("").describe("The folder, such as `done/`. The path below the prefix is kept."),
});

const asPlace = ({ container, name }: z.output<typeof place>): Place => ({ bucket: container, key: name });

export const azureBlobTrigger = defineWatcher({
  type: "azure.storage.blob.Trigger",
  summary: "Starts a flow once for each blob that lands in an Azure container, by any API: Blob, Data Lake or SFTP.",
  config: z.strictObject({
    container: z.string().min(1).describe("The container to watch."),
    ...watchFields,
    ...cloudFields,
    moveTo: place.optional().describe("Where MOVE puts a blob."),
    onFailure: onFailureField(place),
    notifications: z
      .strictObject({
        ...notificationFields,
        queue: z.string().min(1).optional().describe("A storage queue that Event Grid delivers to: its name or URL."),
      })
      .refine(({ key, queue }) => key ?? queue, 'Set "key" or "queue".')
      .optional()
      .describe("Fires within moments of a change, told by Event Grid. Listing goes on as a safety net."),
    ...azureConnectionFields,
  }),
  examples: [
    {
      title: "Load each new CSV file, as the machine's managed identity",
      config: { endpoint: "https://shop.blob.core.windows.net", container: "orders", prefix: "in/", suffix: ".csv" },
    },
    {
      title: "Run once for each finished Spark output",
      config: {
        connectionString: "{{ secret('AZURE_STORAGE') }}",
        container: "lake",
        prefix: "exports/",
        completeWhen: "_SUCCESS",
        notifications: { queue: "lake-events" },
      },
    },
  ],
  check: checkAzureConnection,
  view: blobView,
  listName: "blobs",
  notifications: blobNotifications,

  watch(config) {
    const { container, moveTo, onFailure, notifications } = config;
    const queue = notifications?.queue;
    return {
      ...config,
      bucket: container,
      account: azureAccountOf(config),
      root: `az://${container}/`,
      open: (host, name, signal) => openAzureBlob(host, config, name, signal),
      moveTo: moveTo && asPlace(moveTo),
      onFailure: onFailure && { moveTo: asPlace(onFailure.moveTo) },
      notifications: notifications && {
        ...notifications,
        openQueue: queue ? (host, signal) => openAzureQueue(host, config, queue, signal) : undefined,
      },
    };
  },
});
