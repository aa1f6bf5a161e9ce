import { TriplineError } from "../../model/problem.ts";
import type { ScopeFunctions, Vault } from "../../model/template.ts";
import type { Data } from "../../model/value.ts";
import { getDotted, setDotted } from "./dotted.ts";

type Keys = Pick<ScopeFunctions, "vault" | "hide">;

export function secretIds(declared: readonly { id: string; type: string }[]): string[] {
  return declared.filter(({ type }) => type === "SECRET").map(({ id }) => id);
}

export function sealSecrets(values: Data, ids: readonly string[], functions: Keys): Data {
  return changeEach(values, ids, (text) => vaultOf(functions).seal(text));
}

/** Also has them masked from then on. */
export function openSecrets(values: Data, ids: readonly string[], functions: Keys): Data {
  return changeEach(values, ids, (sealed) => {
    const text = vaultOf(functions).open(sealed);
    functions.hide?.(text);
    return text;
  });
}

function changeEach(values: Data, ids: readonly string[], change: (text: string) => string): Data {
  if (ids.length === 0) return values;
  const changed = { ...values };
  for (const id of ids) {
    const text = getDotted(values, id);
    if (typeof text !== "string") continue;
    // A form gives a dotted id as one key.
    if (Object.hasOwn(values, id)) changed[id] = change(text);
    else setDotted(changed, id, change(text));
  }
  return changed;
}

function vaultOf({ vault }: Keys): Vault {
  if (vault) return vault;
  throw new TriplineError("secret.no-key", { problem: "SECRET values cannot be encrypted here." });
}
