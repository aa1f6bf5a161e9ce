import type { StorageBlobCreatedEventData, StorageBlobRenamedEventData } from "@azure/eventgrid";
import { isData } from "../../../model/value.ts";
import { eventsIn, type GridEvent, handshake } from "../../event-grid/delivery.ts";
import { type Aside, aside, type Notice, type NotificationFormat } from "./notice.ts";

type BlobEventData = Partial<Record<keyof (StorageBlobCreatedEventData & StorageBlobRenamedEventData), unknown>>;

const BLOB_SUBJECT = /^\/blobServices\/default\/containers\/([^/]+)\/blobs\/(.+)$/s;
const ACCOUNT_IN_SOURCE = /\/storageAccounts\/([^/]+)/i;
const ACCOUNT_IN_URL = /^https?:\/\/([^./]+)\.(?:blob|dfs)\./;
/** These only open an upload. Another event follows when it is complete. */
const OPENING_APIS: unknown[] = ["CreateFile", "SftpCreate"];

/** Event Grid's blob events, in either schema. */
export const blobNotifications: NotificationFormat = {
  handshake,
  read: (document) =>
    eventsIn(document).flatMap((event) =>
      "problem" in event ? [aside("INVALID", event.problem, event.content)] : readEvent(event),
    ),
};

function readEvent({ type, source, subject, content }: GridEvent): (Notice | Aside)[] {
  const [, change] = /^Microsoft\.Storage\.Blob(Created|Deleted|Renamed)$/.exec(type) ?? [];
  if (!change) return [aside("FILTERED", `${type} neither writes nor removes a blob.`, content)];
  const [, bucket, key] = BLOB_SUBJECT.exec(subject) ?? [];
  if (!bucket || !key) return [aside("INVALID", "The event's subject does not name a container and a blob.", content)];

  const { api, url, sourceUrl }: BlobEventData = isData(content.data) ? content.data : {};
  if (OPENING_APIS.includes(api)) {
    return [
      aside("FILTERED", `${api} only opens an upload. It fires when complete.`, content, `az://${bucket}/${key}`),
    ];
  }
  const accounts = [ACCOUNT_IN_SOURCE.exec(source)?.[1], ACCOUNT_IN_URL.exec(String(url))?.[1]].filter(
    (account) => account !== undefined,
  );
  const notice: Notice = { kind: change === "Deleted" ? "removed" : "written", accounts, bucket, key };
  const oldName = change === "Renamed" ? blobAt(String(sourceUrl)) : undefined;
  return oldName ? [{ kind: "removed", accounts, ...oldName }, notice] : [notice];
}

function blobAt(url: string): Pick<Notice, "bucket" | "key"> | undefined {
  try {
    const [, bucket, key] = /^\/([^/]+)\/(.+)$/s.exec(decodeURIComponent(new URL(url).pathname)) ?? [];
    return bucket && key ? { bucket, key } : undefined;
  } catch {
    return undefined;
  }
}
