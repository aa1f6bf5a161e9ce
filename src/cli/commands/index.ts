import type { DefineCommand } from "../app.ts";

/** In the order in which `--help` lists them. Only the one that is asked for is loaded. */
export const commands: Record<string, () => Promise<{ default: DefineCommand }>> = {
  serve: () => import("./serve.ts"),
  init: () => import("./init.ts"),
  validate: () => import("./validate.ts"),
  next: () => import("./next.ts"),
  eval: () => import("./eval.ts"),
  windows: () => import("./windows.ts"),
  backfill: () => import("./backfill.ts"),
};
