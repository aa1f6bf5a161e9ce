import { z } from "zod";
import type { Flow, Trigger } from "../../flow/compiled.ts";
import { FlowScope } from "../../flow/scope.ts";
import { firstUnmet } from "../../intake/prepare.ts";
import type { Particulars } from "../../model/execution.ts";
import type { Data } from "../../model/value.ts";
import { startByHand } from "../executions/start.ts";
import { data, triggerFields } from "../fields.ts";
import { requireTrigger } from "../find.ts";
import { defineOperation } from "../operation.ts";
import type { Service } from "../service.ts";

/** What an execution would be given if the trigger had produced these variables. */
export async function asIfFired(
  { surroundings }: Service,
  flow: Flow,
  trigger: Trigger | undefined,
  variables: Data,
): Promise<Particulars> {
  const scope = new FlowScope(flow, surroundings, () => variables);
  return {
    trigger: variables,
    inputs: await trigger?.inputs?.render(scope),
    labels: await trigger?.labels?.render(scope),
  };
}

export const testTrigger = defineOperation({
  name: "triggers.test",
  // No event is stored, so a made-up one can neither use up a dedupe key nor move or delete a real object.
  summary:
    "Holds made-up variables against a trigger's filters, and runs the flow if they pass. The source is not touched.",
  route: "POST /triggers/{namespace}/{flowId}/{triggerId}/test",
  role: "operator",
  input: z.object({
    ...triggerFields,
    variables: data.default({}).describe("What templates are to see as `trigger`."),
  }),
  body: "variables",
  output: z.object({
    outcome: z.enum(["STARTED", "FILTERED"]),
    reason: z.string().optional(),
    executionId: z.string().optional(),
  }),

  async handle({ variables, ...name }, { service, caller, mask }) {
    const { flow, trigger } = await requireTrigger(service, name);
    const unmet = await firstUnmet(trigger.filters, new FlowScope(flow, service.surroundings, () => variables));
    if (unmet) return { outcome: "FILTERED" as const, reason: mask(`It did not pass ${unmet.label}`) };

    const fired = await asIfFired(service, flow, trigger, variables);
    const particulars = { ...fired, labels: { ...fired.labels, "system.test": trigger.id }, startedBy: caller.name };
    return { outcome: "STARTED" as const, executionId: await startByHand(service, flow, {}, { particulars }) };
  },
});
