import { Command, CommanderError } from "commander";
import { type ErrorKind, TriplineError } from "../model/problem.ts";
import type { App } from "./app.ts";
import { commands } from "./commands/index.ts";
import { printJson, remark } from "./output.ts";

const BAD_USAGE = 2;
const EXIT_CODES: Partial<Record<ErrorKind, number>> = {
  unavailable: 3,
  unauthorized: 4,
  forbidden: 4,
  "not-found": 5,
};

const EXIT_CODES_HELP = `
Exit codes:
  0  done
  1  refused, or the execution did not succeed
  2  the command line is wrong
  3  the service is not reachable or not available
  4  no valid token, or not allowed
  5  not found`;

export async function createProgram(app: App, only?: string): Promise<Command> {
  const program = new Command("tripline")
    .description("Turns files, webhooks, messages and the clock into runs of YAML flows.")
    .version(app.version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help for the options and examples.")
    .addHelpText("after", EXIT_CODES_HELP)
    .exitOverride();
  if (only === "--version") return program;
  const all = Object.entries(commands);
  const named = all.filter(([name]) => name === only);
  for (const [name, load] of named.length > 0 ? named : all) (await load()).default(program.command(name), app);
  return program;
}

/** Runs a command line. The outcome is left in `process.exitCode`. */
export async function runCli(app: App, words: string[]): Promise<void> {
  try {
    await (await createProgram(app, words[0])).parseAsync(words, { from: "user" });
  } catch (error) {
    process.exitCode = report(error, words.includes("--json"));
  }
}

function report(error: unknown, asJson: boolean): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  // The system's own errors, such as a file that is not there, say all that is needed.
  if (error instanceof Error && "syscall" in error) {
    remark(error.message);
    return 1;
  }
  if (!(error instanceof TriplineError)) throw error;
  if (asJson) printJson({ code: error.code, message: error.message });
  remark(error.fix ? `${error.problem}\n${error.fix}` : error.problem);
  return EXIT_CODES[error.kind] ?? 1;
}
