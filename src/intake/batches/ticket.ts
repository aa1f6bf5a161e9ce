import type { Batching } from "../../flow/compiled.ts";
import { andThen } from "../../model/maybe.ts";
import type { Scope } from "../../model/template.ts";
import type { MaybePromise } from "../../model/value.ts";
import type { BatchTicket } from "../../store/batches/join.ts";

/** `scope` sees one event as `trigger`. */
export function batchTicket({ key, size, maxWait, quiet, until }: Batching, scope: Scope): MaybePromise<BatchTicket> {
  return andThen(key?.render(scope) ?? "", (text) => ({
    key: text,
    lookAtCount: until ? 1 : size,
    lookAfter: Math.min(maxWait, quiet),
  }));
}
