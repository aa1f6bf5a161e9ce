import type { Data } from "../../model/value.ts";

/** A child for the examples of controls. */
export function logging(id: string, message: string): Data {
  return { id, type: "core.log.Log", message };
}
