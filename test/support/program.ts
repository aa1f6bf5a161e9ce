import { settingFlags } from "../../src/app/setting-flags.ts";
import { createProgram } from "../../src/cli/program.ts";

function notForRunning(): never {
  throw new Error("This program only parses command lines.");
}

/** Every command with its options and help. */
export function newProgram() {
  const parts = {
    serve: notForRunning,
    offline: notForRunning,
    alone: notForRunning,
    backup: notForRunning,
    restore: notForRunning,
  };
  return createProgram({ version: "0", settings: settingFlags(), ...parts });
}
