import { TriplineError } from "../model/problem.ts";
import type { ConfigProblem } from "../plugin/definition.ts";

/** For each key of a credential, the others that it needs. Half of one must not fall through to the machine's own. */
export type KeyPairs = Record<string, string[]>;

/** Only presence counts, so `keys` may be as written, with templates for its secrets. */
export function missingHalf(pairs: KeyPairs, keys: Record<string, unknown>): ConfigProblem | undefined {
  for (const [given, needed] of Object.entries(pairs)) {
    const missing = keys[given] == null ? undefined : needed.find((name) => !keys[name]);
    if (missing === undefined) continue;
    return {
      code: "cloud.incomplete-credentials",
      path: [given],
      problem: `"${given}" is set, but "${missing}" is missing or empty.`,
      fix: "Set both, or neither to sign in another way.",
    };
  }
  return undefined;
}

export function requireWholePairs(pairs: KeyPairs, keys: Record<string, unknown>): void {
  const half = missingHalf(pairs, keys);
  if (half) throw new TriplineError(half.code, half);
}
