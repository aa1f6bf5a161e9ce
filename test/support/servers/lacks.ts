import { relative } from "node:path";
import { expect } from "vitest";
import { locate, type ProgramName } from "./programs.ts";

/**
 * For `describe.skipIf(await lacks("minio"))`. Installs what is missing. If it cannot, it says which tests are skipped
 * and how to get them; in CI it fails them instead.
 */
export async function lacks(...names: ProgramName[]): Promise<boolean> {
  try {
    await Promise.all(names.map(locate));
    return false;
  } catch (error) {
    if (process.env.CI === "true") throw error;
    const file = relative(".", expect.getState().testPath ?? "");
    process.stderr.write(`Skipping the ${names.join(" and ")} tests in ${file}: ${(error as Error).message}\n`);
    return true;
  }
}
