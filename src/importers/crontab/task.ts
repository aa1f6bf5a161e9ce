import { shellWords } from "../../model/shell-words.ts";
import type { Data } from "../../model/value.ts";
import type { Draft } from "../draft.ts";
import { literal } from "../literal.ts";
import type { Command } from "./lines.ts";

/** A crontab's variable, as it stands at one job. */
export interface Variable {
  value: string;
  /** Set for a password or the like, which is kept out of the flow. */
  secretName?: string;
}

export interface CronJob extends Command {
  user: string | undefined;
  variables: ReadonlyMap<string, Variable>;
}

const CRON_DEFAULTS = { SHELL: "/bin/sh", PATH: "/usr/bin:/bin" };
/** Cron sets this one itself, whatever the crontab says. */
const FIXED_VARIABLE = "LOGNAME";
const INPUT_FILE = "input.txt";

/** A task that runs the command as cron would: its shell, variables, folder and standard input, and no `set -e`. */
export function commandTask(job: CronJob, draft: Draft): Data {
  const { command, input, user, variables } = job;
  const shell = variables.get("SHELL")?.value ?? CRON_DEFAULTS.SHELL;
  warnOfDifferences(job, draft);
  const preparations = [
    user && `[ "$(id -un)" = ${shellWords(user)} ] || { echo ${shellWords(`It must run as ${user}.`)} >&2; exit 1; }`,
    input && `exec < ${INPUT_FILE}`,
    'cd "$HOME" || exit',
  ];
  return {
    id: "run",
    type: "scripts.shell.Commands",
    interpreter: shell === CRON_DEFAULTS.SHELL ? undefined : [literal(shell), "-c"],
    failFast: false,
    env: environmentOf(job, draft),
    inputFiles: input === undefined ? undefined : { [INPUT_FILE]: literal(input) },
    beforeCommands: preparations.filter((line) => typeof line === "string"),
    commands: [literal(command)],
  };
}

function environmentOf({ variables }: CronJob, draft: Draft): Data {
  const environment = new Map(Object.entries(CRON_DEFAULTS));
  for (const [name, { value, secretName }] of variables) {
    if (!/^[a-z_]\w*$/i.test(name)) {
      draft.holdBack("import.bad-variable", `A script cannot be given the variable "${name}".`, "Rename it.");
    } else if (name !== FIXED_VARIABLE) {
      environment.set(name, secretName ? draft.secret(secretName) : literal(value));
    }
  }
  return Object.fromEntries(environment);
}

function warnOfDifferences({ command, input, user, variables }: CronJob, draft: Draft): void {
  if (user) {
    const fix = "Run the service as that user, or edit the flow's beforeCommands.";
    draft.warn("import.user", `It fails unless the service runs as ${user}.`, fix);
  }
  const shell = variables.get("SHELL")?.value;
  if (shell && !/(^|\/)(a|ba|da|k|mk|z)?sh$/.test(shell)) {
    draft.holdBack("import.shell", `${shell} may not understand the flow's beforeCommands.`, "Rewrite them for it.");
  }
  if (input !== undefined && /\bdate\s.*\+["']?$/.test(command)) {
    const fix = "If it is part of a date's format, write each as \\% and import the file again.";
    draft.warn("import.percent", "As in cron, the command ends at its first %.", fix);
  }
  if (/(?<![&\\])&\s*$/.test(command)) {
    draft.holdBack("import.background", "What it leaves running in the background would be ended.", "Remove the &.");
  }
  if (command.includes("\\\\")) {
    const problem = "It has two backslashes in a row. They are kept, while some versions of cron make them one.";
    draft.warn("import.backslashes", problem);
  }
}
