import { localName, type ObjectRecord, recordOf } from "../../connectors/object-store/object-data.ts";
import type { ObjectStore, StoredObject } from "../../connectors/object-store/object-store.ts";
import type { Data } from "../../model/value.ts";
import type { EventFiles } from "../../plugin/ports.ts";
import type { SourceEvent } from "../../plugin/trigger.ts";
import type { Change } from "./watch.ts";

export interface FiredObject extends ObjectRecord {
  changeType: Change;
}

/** A storage event as it is stored. The other names that templates see are derived from it. */
export interface StorageEventData extends Data {
  bucket: string;
  objects: FiredObject[];
  /** The `completeWhen` marker that made the objects fire. */
  marker?: FiredObject;
}

export interface ChangedObject {
  object: StoredObject;
  change: Change;
}

/** The objects of an event, each at the index that its file's name starts with. */
export function membersOf({ objects, marker }: StorageEventData): FiredObject[] {
  return marker ? [...objects, marker] : objects;
}

export function storageEvent(
  files: EventFiles,
  store: ObjectStore,
  changes: ChangedObject[],
  marker?: ChangedObject,
): SourceEvent & { id: string } {
  const id = files.newEventId();
  const fired = ({ object, change }: ChangedObject, index: number): FiredObject => ({
    ...recordOf(object),
    changeType: change,
    uri: change === "DELETE" ? undefined : files.uri(id, localName(index, object.key)),
  });
  const data: StorageEventData = {
    bucket: store.bucket,
    objects: changes.map(fired),
    marker: marker && fired(marker, changes.length),
  };
  return { id, subject: store.address((marker ?? changes[0])?.object.key ?? ""), data };
}
