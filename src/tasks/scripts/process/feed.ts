import { shellWords } from "../../../model/shell-words.ts";

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/**
 * The text that has a waiting `sh -s` set the variables and run the lines. Unlike arguments, it does not show in `ps` or
 * in a container engine's records.
 */
export function feed(env: NodeJS.ProcessEnv, lines: string[]): string {
  const variables = Object.entries(env).filter(([name]) => VARIABLE_NAME.test(name));
  const exports = variables.map(([name, value = ""]) => `export ${name}=${shellWords(value)}`);
  // In braces, the shell runs none of it unless all of it arrives.
  return ["{", "exec </dev/null", ...exports, ...lines, "exit", "}\n"].join("\n");
}
