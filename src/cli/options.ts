import { type Command, InvalidArgumentError } from "commander";
import type { App } from "./app.ts";

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

/** Splits `name=value`. */
export function pair(text: string): [name: string, value: string] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError(`Write "${text}" as name=value.`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

export function pairs(text: string, earlier: [string, string][] = []): [string, string][] {
  return [...earlier, pair(text)];
}

export function flowName(text: string): { namespace: string; flowId: string } {
  const [namespace, flowId, ...rest] = text.split("/");
  if (!namespace || !flowId || rest.length > 0) throw new InvalidArgumentError("Write it as namespace/flow.");
  return { namespace, flowId };
}

export function triggerName(text: string): { namespace: string; flowId: string; triggerId: string } {
  const [namespace, flowId, triggerId, ...rest] = text.split("/");
  if (!namespace || !flowId || !triggerId || rest.length > 0) {
    throw new InvalidArgumentError("Write it as namespace/flow/trigger.");
  }
  return { namespace, flowId, triggerId };
}

/** Gives a command the flags of these settings, or of all. */
export function addSettings(command: Command, { settings }: App, names = Object.keys(settings)): Command {
  for (const [name, { usage, description, repeatable }] of Object.entries(settings)) {
    if (!names.includes(name)) continue;
    if (repeatable) command.option(usage, description, repeated);
    else command.option(usage, description);
  }
  return command;
}

/** Each is a command line after `tripline`, and may end in a `# comment`. */
export function addExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText("afterAll", `\nExamples:\n${examples.map((line) => `  tripline ${line}`).join("\n")}`);
}
