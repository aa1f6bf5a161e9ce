import type { DefineCommand } from "../app.ts";

/** In the order in which `--help` lists them. Only the one that is asked for is loaded. */
export const commands: Record<string, () => Promise<{ default: DefineCommand }>> = {
  serve: () => import("./serve.ts"),
  init: () => import("./init.ts"),
  validate: () => import("./validate.ts"),
  run: () => import("./run.ts"),
  next: () => import("./next.ts"),
  eval: () => import("./eval.ts"),
  import: () => import("./import.ts"),
  status: () => import("./status.ts"),
  flows: () => import("./flows.ts"),
  executions: () => import("./executions.ts"),
  logs: () => import("./logs.ts"),
  events: () => import("./events.ts"),
  why: () => import("./why.ts"),
  replay: () => import("./replay.ts"),
  triggers: () => import("./triggers.ts"),
  kv: () => import("./kv.ts"),
  windows: () => import("./windows.ts"),
  backfill: () => import("./backfill.ts"),
  backup: () => import("./backup.ts"),
  restore: () => import("./restore.ts"),
  users: () => import("./users.ts"),
  tokens: () => import("./tokens.ts"),
  audit: () => import("./audit.ts"),
  api: () => import("./api.ts"),
};
