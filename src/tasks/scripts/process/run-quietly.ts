import { shellWords } from "../../../model/shell-words.ts";
import { runProcess, type Supervisor, type TextSink } from "./run-process.ts";

const KEPT_CHARACTERS = 2000;

/** Runs a helper program, whose output matters only when it fails. */
export async function runQuietly(
  supervisor: Supervisor,
  command: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ exitCode: number; lastError: string }> {
  let tail = "";
  const sink: TextSink = {
    write(text) {
      tail = (tail + text).slice(-KEPT_CHARACTERS);
    },
    end() {},
  };
  const launch = { source: `exec ${shellWords(...command)}`, env };
  const exitCode = await runProcess(supervisor, launch, { stdout: sink, stderr: sink });
  return { exitCode, lastError: tail.trim().split("\n").at(-1) ?? "" };
}
