import { folderOf } from "../../connectors/object-store/archive.ts";
import type { ObjectStore, StoredObject } from "../../connectors/object-store/object-store.ts";
import type { SourceEvent } from "../../plugin/trigger.ts";
import type { Scope } from "./scope.ts";
import type { Watch } from "./watch.ts";

const MOST_FILES = 50_000;

/** The files beside and below a marker, from a listing made after the marker was seen. */
export async function completedFolder(
  store: ObjectStore,
  scope: Scope,
  { ignoreEmpty }: Watch,
  markerKey: string,
): Promise<{ files: StoredObject[]; refusal?: SourceEvent["refusal"] }> {
  const prefix = folderOf(markerKey);
  const files: StoredObject[] = [];
  for await (const page of store.list({ ...scope.listing, prefix })) {
    files.push(
      ...page.filter(({ key, size, isFolder }) => !isFolder && (size > 0 || !ignoreEmpty) && !scope.rejectsFile(key)),
    );
    if (files.length > MOST_FILES) {
      const reason = `Its folder holds more than ${MOST_FILES} files. Put a marker in each subfolder instead.`;
      return { files: [], refusal: { outcome: "INVALID", reason } };
    }
  }
  if (files.length > 0) return { files };
  const reason = "The marker's folder holds no file that passes the filters. Write the marker again once it does.";
  return { files, refusal: { outcome: "EMPTY", reason } };
}
