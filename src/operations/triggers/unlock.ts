import { z } from "zod";
import { triggerGateId } from "../../flow/gates.ts";
import { TriplineError } from "../../model/problem.ts";
import { triggerFields } from "../fields.ts";
import { requireTrigger } from "../find.ts";
import { defineOperation } from "../operation.ts";
import { triggerStatus } from "./status.ts";
import { trigger, triggerView } from "./view.ts";

export const unlockTrigger = defineOperation({
  name: "triggers.unlock",
  summary: "Lets a trigger's next execution start without waiting for the one that is under way.",
  route: "POST /triggers/{namespace}/{flowId}/{triggerId}/unlock",
  role: "operator",
  input: z.object(triggerFields),
  output: trigger,

  async handle(name, context) {
    const { service } = context;
    const { flow, trigger } = await requireTrigger(service, name);
    if (await service.store.commit({ kind: "unlock", flow: flow.key, gateId: triggerGateId(flow, trigger) })) {
      return triggerView(await triggerStatus(service, flow, trigger), context);
    }
    throw new TriplineError("trigger.not-locked", {
      kind: "conflict",
      problem: `The trigger "${trigger.id}" is not waiting for any of its executions.`,
      fix: "`tripline triggers` shows why it does not fire.",
    });
  },
});
