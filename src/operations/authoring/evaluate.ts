import { compileTemplate } from "../../expression/index.ts";
import type { Flow } from "../../flow/compiled.ts";
import { withNames } from "../../flow/config/plan.ts";
import { loadFlow } from "../../flow/load.ts";
import { FlowScope } from "../../flow/scope.ts";
import { parseJson } from "../../model/json.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import { type Data, isData } from "../../model/value.ts";
import type { Offline } from "../offline.ts";

const BARE_FLOW = "{ id: eval, namespace: local, tasks: [{ id: print, type: core.debug.Return, format: '' }] }";

/** Renders a template as a flow with no execution would, with the names in `context` besides. Secrets are masked. */
export async function evaluate(
  source: string,
  context: string,
  { catalogue, host, surroundings }: Offline,
): Promise<string> {
  const names = parseContext(context, host.settings.maxJsonDepth);
  const scope = withNames(new FlowScope(loadFlow(BARE_FLOW, { catalogue }).flow as Flow, surroundings), names);
  try {
    return surroundings.mask(await compileTemplate(source, { limits: host.settings }).render(scope));
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error;
    throw new TriplineError(error.code, {
      problem: surroundings.mask(error.problem),
      fix: error.fix && surroundings.mask(error.fix),
    });
  }
}

function parseContext(text: string, maxDepth: number): Data {
  let cause = "it is some other value";
  try {
    const context = parseJson(text.replace(/^\uFEFF/, ""), maxDepth);
    if (isData(context)) return context;
  } catch (error) {
    cause = describeError(error);
  }
  throw new TriplineError("eval.bad-context", {
    problem: `The context is not a JSON object: ${cause}.`,
    fix: `Write it like --context '{"inputs": {"day": "2027-03-01"}}'.`,
  });
}
