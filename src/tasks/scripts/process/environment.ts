import { delimiter, dirname } from "node:path";
import type { Host } from "../../../plugin/ports.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import { VARIABLE_NAME } from "./feed.ts";

export type Environment = Record<string, string>;

const BASICS = /^(PATH|HOME|USER|LOGNAME|TMPDIR|TZ|LANG|LC_[A-Z]+)$/;
/** Linux's limit on one `NAME=value`, or on one argument. */
export const MAX_STRING_BYTES = 128 * 1024;

/** For `host.shared`: what scripts get of the service's environment. Containers get only `passed`. */
export function inheritedEnvironment({ settings }: Host): { local: Environment; passed: Environment } {
  const passed = pick((name) => settings.passEnv.includes(name));
  const local = { ...pick((name) => BASICS.test(name)), ...passed };
  // So that a Node script finds at least the Node that runs the service.
  local.PATH = [local.PATH ?? "/usr/local/bin:/usr/bin:/bin", dirname(process.execPath)].join(delimiter);
  return { local, passed };
}

function pick(isWanted: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(process.env as Environment).filter(([name]) => isWanted(name)));
}

export function checkVariable(name: string, value: string): void {
  if (!VARIABLE_NAME.test(name)) {
    throw new TaskError("script.bad-variable", {
      problem: `A shell cannot hold an environment variable named "${name}".`,
      fix: "Use letters, digits and underscores.",
    });
  }
  const isTooLarge = Buffer.byteLength(`${name}=${value}`) >= MAX_STRING_BYTES;
  if (isTooLarge || value.includes("\0")) {
    throw new TaskError("script.bad-variable", {
      problem: `The value of ${name} ${isTooLarge ? "is over 128 KiB" : "holds a NUL character"}.`,
      fix: "Pass it through inputFiles.",
    });
  }
}
