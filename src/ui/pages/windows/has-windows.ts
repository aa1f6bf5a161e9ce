import type { Trigger } from "../../api/types.ts";

export const WINDOW_TYPE = "core.trigger.TumblingWindow";

export function hasWindows({ type }: Trigger): boolean {
  return type.endsWith(WINDOW_TYPE);
}
