import { asFolder, folderOf } from "../../connectors/object-store/archive.ts";
import type { Listing, StoredObject } from "../../connectors/object-store/object-store.ts";
import { selectionOf } from "../../connectors/object-store/selection.ts";
import { TriplineError } from "../../model/problem.ts";
import { fitsIndex, MAX_INDEXED_BYTES } from "../../model/storable-key.ts";
import { destinations, isWatchedKind, type Watch } from "./watch.ts";

const UNFINISHED_FILE = /(^|\/)\.|\.(part|tmp)$/i;

/** Which keys a trigger cares about. Each `rejects` gives the reason, or undefined for a key that passes. */
export interface Scope {
  readonly listing: Listing & { prefix: string };
  /** A move keeps the path below this. */
  readonly base: string;
  /** For the objects that are tracked and fire: with `completeWhen`, the markers alone. */
  rejects(key: string): string | undefined;
  /** Whether a listed object is one that is tracked. */
  includes(object: StoredObject): boolean;
  /** For the objects that an execution may be given. */
  rejectsFile(key: string): string | undefined;
  /** Whether a listing shows this key if it exists, so that its absence from one means something. */
  isListed(key: string): boolean;
}

export function scopeOf(watch: Watch): Scope {
  const { completeWhen } = watch;
  const files = selectionOf(watch);
  const { delimiter } = files.listing;
  // A marker lies beside the files, whatever their own names start with.
  const prefix = completeWhen ? folderOf(files.listing.prefix) : files.listing.prefix;
  const base = watch.prefix ?? prefix;
  const archives = destinations(watch)
    .filter(({ bucket = watch.bucket }) => bucket === watch.bucket)
    .map(({ key }) => asFolder(key));
  const watched = archives.find((folder) => [asFolder(base), folderOf(base), prefix].includes(folder));
  if (watched !== undefined) throw movesOntoItself(watch.root + watched);
  const except = archives.filter((folder) => folder.startsWith(prefix));

  const rejectsAnywhere = (key: string): string | undefined => {
    const archive = except.find((folder) => key.startsWith(folder));
    if (archive) return `It is in "${archive}", where this trigger moves what it has handled.`;
    if (!fitsIndex(key)) return `Its key is longer than ${MAX_INDEXED_BYTES} bytes.`;
    if (key.endsWith("/") && watch.filter !== "DIRECTORY") return "It is a folder marker.";
    if (watch.settle !== undefined && UNFINISHED_FILE.test(key))
      return "Dot-files, *.part and *.tmp count as unfinished.";
    return undefined;
  };
  const isMarker = (key: string): boolean => key === completeWhen || key.endsWith(`/${completeWhen}`);
  const isListed = (key: string): boolean =>
    key.startsWith(prefix) &&
    !(delimiter && key.includes(delimiter, prefix.length)) &&
    !except.some((folder) => key.startsWith(folder));
  const rejectsFile = (key: string): string | undefined => rejectsAnywhere(key) ?? files.rejects(key);
  const rejectsAsMarker = (key: string): string | undefined => {
    if (!isMarker(key)) return rejectsFile(key) ?? `It fires with its folder, when a "${completeWhen}" marker lands.`;
    return rejectsAnywhere(key) ?? (isListed(key) ? undefined : `It is outside "${prefix}".`);
  };
  const rejects = completeWhen ? rejectsAsMarker : rejectsFile;

  return {
    listing: { prefix, delimiter, except },
    base,
    isListed,
    rejects,
    rejectsFile: (key) => (completeWhen && isMarker(key) ? "It is a marker." : rejectsFile(key)),
    includes: (object) => isWatchedKind(watch, object) && !rejects(object.key),
  };
}

function movesOntoItself(folder: string): TriplineError {
  return new TriplineError("storage.moves-onto-itself", {
    problem: `"moveTo" names ${folder}, which is the folder that is watched.`,
    fix: "Move to another folder. One inside the watched folder is fine: it is left out of the watch.",
  });
}
