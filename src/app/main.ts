#!/usr/bin/env node
import type { App } from "../cli/app.ts";
import { runCli } from "../cli/program.ts";
import { VERSION } from "../model/version.ts";
import { settingFlags } from "./setting-flags.ts";

const app: App = {
  version: VERSION,
  settings: settingFlags(),
  serve: async (flags) => (await import("./serve.ts")).serve(flags),
  offline: async (flags) => (await import("./offline.ts")).openOffline(flags),
  alone: async (flags, options, use) => (await import("./alone.ts")).withServiceAlone(flags, options, use),
  backup: async (file, options, signal) => (await import("./backup/backup.ts")).backup(file, options, signal),
  restore: async (file, options) => (await import("./backup/restore.ts")).restore(file, options),
};

// A reader such as `head` has seen enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

await runCli(app, process.argv.slice(2));
