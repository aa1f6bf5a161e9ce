import { inject } from "vitest";
import type { Makers } from "./global-setup.ts";

/** Only its data reaches a test: a shared server cannot be stopped under the others. */
type Shared<Name extends keyof Makers> = Omit<
  Awaited<ReturnType<Makers[Name]>>,
  "stop" | "start" | typeof Symbol.asyncDispose
>;

/** The run's one server of that kind, or its one build of the product. Tests keep apart by using unique names. */
export async function shared<Name extends keyof Makers>(name: Name): Promise<Shared<Name>> {
  const response = await fetch(`${inject("sharedUrl")}/${name}`);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Shared<Name>;
}

/** The path of the built `tripline.js`, to run with `process.execPath`. */
export async function builtCli(): Promise<string> {
  return (await shared("cli")).path;
}
