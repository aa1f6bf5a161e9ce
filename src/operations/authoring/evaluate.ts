import { renderAlone } from "../../flow/render-alone.ts";
import { TriplineError } from "../../model/problem.ts";
import { parseJsonObject } from "../json-object.ts";
import type { Offline } from "../offline.ts";

/** Renders a template that can read the names in `context`. Secrets are masked. */
export async function evaluate(
  source: string,
  context: string,
  { catalogue, host, surroundings }: Offline,
): Promise<string> {
  const names = parseJsonObject(context.replace(/^\uFEFF/, ""), {
    name: "The context",
    code: "eval.bad-context",
    fix: `Write it like --context '{"inputs": {"day": "2027-03-01"}}'.`,
    maxDepth: host.settings.maxJsonDepth,
  });
  try {
    return surroundings.mask(await renderAlone(source, names, surroundings, { catalogue, limits: host.settings }));
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error;
    throw new TriplineError(error.code, {
      problem: surroundings.mask(error.problem),
      fix: error.fix && surroundings.mask(error.fix),
    });
  }
}
