import { compileTemplate } from "../expression/index.ts";
import type { Data } from "../model/value.ts";
import type { Flow } from "./compiled.ts";
import { withNames } from "./config/plan.ts";
import { type LoadOptions, loadFlow } from "./load.ts";
import { FlowScope, type Surroundings } from "./scope.ts";

const BARE_FLOW = "{ id: eval, namespace: local, tasks: [{ id: print, type: core.debug.Return, format: '' }] }";

/** Renders a template as a flow with no execution would, with these names besides. */
export async function renderAlone(
  source: string,
  names: Data,
  surroundings: Surroundings,
  { catalogue, limits }: Pick<LoadOptions, "catalogue" | "limits">,
): Promise<string> {
  const flow = loadFlow(BARE_FLOW, { catalogue }).flow as Flow;
  return compileTemplate(source, { limits }).render(withNames(new FlowScope(flow, surroundings), names));
}
