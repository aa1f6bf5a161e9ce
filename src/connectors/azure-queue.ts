import { sleep } from "../model/clock.ts";
import { TriplineError } from "../model/problem.ts";
import type { Host } from "../plugin/ports.ts";
import { type AzureConnection, azureConnectionFields, azureServiceClient, blobEndpoint } from "./azure.ts";
import { cachedClient, settingsOf } from "./client-cache.ts";
import { cloudRequest, hasStatus } from "./cloud-request.ts";
import { inParallel } from "./in-parallel.ts";
import type { MessageQueue } from "./queue.ts";

const MOST_MESSAGES = 32;
// Storage queues have no long polling, and each request is billed.
const EMPTY_QUEUE_PAUSE_MS = 500;

/** `queue` is a name in the connection's account, or the queue's whole URL. */
export async function openAzureQueue(
  host: Host,
  connection: AzureConnection,
  queue: string,
  signal?: AbortSignal,
): Promise<MessageQueue> {
  const { endpoint, name } = locateQueue(connection, queue);
  const service = await cachedClient(
    host,
    ["azure-queue", endpoint, settingsOf(azureConnectionFields, connection)],
    async () => {
      const sdk = await import("@azure/storage-queue");
      const classes = { Service: sdk.QueueServiceClient, SharedKey: sdk.StorageSharedKeyCredential };
      return azureServiceClient(classes, connection, endpoint);
    },
  );
  const client = service.getQueueClient(name);
  if (name !== queue && accountOf(client.url) !== accountOf(queue)) throw otherAccount(name);
  const limits = { timeout: connection.requestTimeout, signal };

  return {
    async receive() {
      const { receivedMessageItems: items } = await cloudRequest(`read the queue ${name}`, limits, (abortSignal) =>
        client.receiveMessages({ numberOfMessages: MOST_MESSAGES, abortSignal }),
      );
      if (items.length === 0) await sleep(host.clock, EMPTY_QUEUE_PAUSE_MS, signal);
      return items.map((item) => ({ id: item.messageId, body: item.messageText, receipt: item.popReceipt }));
    },

    delete: (messages) =>
      inParallel(messages, MOST_MESSAGES, async ({ id, receipt }) => {
        try {
          await cloudRequest(`delete a message from the queue ${name}`, limits, (abortSignal) =>
            client.deleteMessage(id, receipt, { abortSignal }),
          );
        } catch (error) {
          // The message came round again meanwhile, and its later delivery deletes it.
          if (!hasStatus(error, 400, 404)) throw error;
        }
      }),
  };
}

function locateQueue(connection: AzureConnection, queue: string): { endpoint: string | undefined; name: string } {
  const [, account, name, query = ""] = /^(https?:\/\/[^?]+)\/([^/?]+)\/?(\?.*)?$/.exec(queue) ?? [];
  if (name) return { endpoint: account + query, name };
  const endpoint = blobEndpoint(connection);
  if (connection.connectionString || endpoint?.includes(".blob.")) {
    return { endpoint: endpoint?.replace(".blob.", ".queue."), name: queue };
  }
  throw new TriplineError("azure.unknown-queue-endpoint", {
    problem: `The address of the queue "${queue}" cannot be told from "endpoint".`,
    fix: "Give the queue's whole URL.",
  });
}

/** A queue's URL without its name and signature. */
function accountOf(queueUrl: string): string {
  return new URL(".", queueUrl.replace(/\/?(\?.*)?$/, "")).href;
}

// A connection string brings its own address, where a queue of that name would be emptied instead.
function otherAccount(name: string): TriplineError {
  return new TriplineError("azure.queue-elsewhere", {
    problem: `The URL of the queue "${name}" is not in the account that "connectionString" names.`,
    fix: "Give the queue's name alone, or use an Entra identity to reach two accounts.",
  });
}
