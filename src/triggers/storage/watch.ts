import type { z } from "zod";
import type { ObjectStore, StoredObject } from "../../connectors/object-store/object-store.ts";
import type { MessageQueue } from "../../connectors/queue.ts";
import type { Host } from "../../plugin/ports.ts";
import type { EmitContext } from "../../plugin/trigger.ts";
import type { watchFields } from "./fields.ts";

export type Change = "CREATE" | "UPDATE" | "DELETE";

/** A folder to move objects to. Without `bucket`, in the watched one. */
export interface Place {
  bucket?: string;
  key: string;
}

/** One trigger's settings, in the same words for every kind of store. */
export interface Watch extends z.output<z.ZodObject<typeof watchFields>> {
  bucket: string;
  /** Tells this bucket from one of the same name elsewhere: an Azure account, or an S3 endpoint. */
  account: string;
  /** What the address of each of its objects starts with. */
  root: string;
  open(host: Host, bucket: string, signal?: AbortSignal): Promise<ObjectStore>;
  /** Throws if the store seems empty only because it is not there. Asked before any object counts as deleted. */
  requirePresence?(context: EmitContext<unknown>): Promise<void>;
  moveTo?: Place;
  onFailure?: { moveTo: Place };
  filter?: "FILES" | "DIRECTORY" | "BOTH";
  interval?: number;
  poll?: boolean;
  /** For a store that shows files while they are written: how long one must stay unchanged. */
  settle?: number;
  notifications?: {
    key?: string;
    poll?: boolean;
    openQueue?(host: Host, signal: AbortSignal): Promise<MessageQueue>;
  };
}

export function firesOn({ on }: Watch, change: Change): boolean {
  const changes = [on].flat();
  return changes.includes(change) || (change !== "DELETE" && changes.includes("CREATE_OR_UPDATE"));
}

/** A trigger watches files or folder markers, never both. */
export function isWatchedKind(
  { filter }: Pick<Watch, "filter">,
  { isFolder = false }: Pick<StoredObject, "isFolder">,
): boolean {
  return isFolder === (filter === "DIRECTORY");
}

/** Markers, of a folder or of its completion, are empty by nature. */
export function isHeldBack({ ignoreEmpty, completeWhen }: Watch, { size, isFolder }: StoredObject): boolean {
  return size === 0 && ignoreEmpty && !completeWhen && !isFolder;
}

export function lists({ poll, notifications }: Pick<Watch, "poll" | "notifications">): boolean {
  return poll !== false && notifications?.poll !== false;
}

export function objectsPerExecution({ maxFiles, maxKeys = Infinity }: Watch): number {
  return Math.min(maxFiles, maxKeys);
}

/** Every place that this trigger may move an object to. */
export function destinations({ action, moveTo, onFailure }: Partial<Watch>): Place[] {
  return [onFailure?.moveTo, action === "MOVE" ? moveTo : undefined].filter((place) => place !== undefined);
}
