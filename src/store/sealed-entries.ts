import { parseJson, toJson } from "../model/json.ts";
import { type Masker, maskValue } from "../model/masking.ts";
import type { Vault } from "../model/template.ts";
import type { Data } from "../model/value.ts";

// A journal entry whose data repeats a secret is stored with that data masked, beside an encrypted copy of it. So
// whatever only shows a journal needs no key, and the secret stays hidden after the service has forgotten it.

/** Where a task run, and what `once` keeps, hold data. The rest of an entry is the runner's own. */
const DATA_FIELDS = ["outputs", "value", "loopValues"];

/** Gives the entry itself if it repeats no secret. */
export function sealEntry(entry: Data, masker: Masker, vault: Vault): Data {
  const data: Data = {};
  const masked: Data = {};
  for (const field of DATA_FIELDS) {
    const shown = maskValue(entry[field], masker);
    if (Object.is(shown, entry[field])) continue;
    data[field] = entry[field];
    masked[field] = shown;
  }
  if (Object.keys(data).length === 0) return entry;
  return { ...entry, ...masked, sealed: vault.seal(toJson(data)) };
}

/** Undoes `sealEntry`, in place. */
export function openEntry(entry: object, vault: Vault): void {
  const stored = entry as Data;
  if (typeof stored.sealed !== "string") return;
  for (const [field, value] of Object.entries(parseJson(vault.open(stored.sealed)) as Data)) {
    // A restart takes a failed task's outputs away.
    if (stored[field] !== undefined) stored[field] = value;
  }
  stored.sealed = undefined;
}
