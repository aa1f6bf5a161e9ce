import { TriplineError } from "../../model/problem.ts";

export interface Assignment {
  name: string;
  value: string;
}

export interface Job {
  /** Five fields, or a nickname. */
  schedule: string;
  /** In a system crontab this begins with the user. */
  rest: string;
}

export interface Command {
  command: string;
  input: string | undefined;
}

const ASSIGNMENT = /^(?:"([^"=]+)"|'([^'=]+)'|([^\s=]+))\s*=\s*(.*)$/s;
// cronie lets a leading dash keep a job out of its log.
const JOB = /^-?(@\w+|(?:[\d*~]\S*\s+){2}\S+\s+\S+\s+\S+)\s+(\S.*)$/s;

export function readAssignment(line: string): Assignment | undefined {
  const [, double, single, bare, written = ""] = ASSIGNMENT.exec(line) ?? [];
  const name = double ?? single ?? bare;
  if (name === undefined) return undefined;
  const value = written.trimEnd();
  return { name, value: /^(["']).*\1$/s.test(value) ? value.slice(1, -1) : value };
}

export function readJob(line: string): Job | undefined {
  const [, schedule, rest] = JOB.exec(line) ?? [];
  return schedule && rest ? { schedule, rest } : undefined;
}

export function splitUser(rest: string): { user: string; rest: string } {
  const [, user, command] = /^(\w[\w.-]*\$?)\s+(\S.*)$/s.exec(rest) ?? [];
  if (user && command) return { user, rest: command };
  throw badLine("A system crontab needs a user and then a command.", "If it is a user's crontab, add --kind user.");
}

/** The first `%` ends the command. The rest is its standard input, with a line break for each further one. */
export function splitInput(text: string): Command {
  const parts = [""];
  for (const [token] of text.matchAll(/\\.|%|[^\\%]+|\\/gs)) {
    if (token === "%") parts.push("");
    else parts[parts.length - 1] += token === "\\%" ? "%" : token;
  }
  const [command = "", ...lines] = parts;
  if (/(?<!\\)(\\\\)*\\$/.test(command)) {
    throw badLine("The command ends in a backslash, but cron does not join lines.", "Write it on one line.");
  }
  const input = lines.join("\n");
  return { command, input: input === "" ? undefined : input.replace(/(?<!\n)$/, "\n") };
}

export function badLine(problem: string, fix: string): TriplineError {
  return new TriplineError("import.bad-line", { problem, fix });
}
