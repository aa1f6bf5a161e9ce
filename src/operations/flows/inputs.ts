import { z } from "zod";
import { FlowScope } from "../../flow/scope.ts";
import { askedInputs, askedInputsView, inputsSoFar } from "../asked-inputs.ts";
import { flowFields } from "../fields.ts";
import { requireFlow } from "../find.ts";
import { defineOperation } from "../operation.ts";

export const askInputs = defineOperation({
  name: "flows.inputs",
  summary: "Says which inputs a run would ask for, given the values so far. It starts nothing.",
  route: "POST /flows/{namespace}/{flowId}/inputs",
  // It renders the flow's templates, as a run does.
  role: "operator",
  input: z.object({ ...flowFields, inputs: inputsSoFar }),
  body: "inputs",
  output: askedInputs,
  audit: false,

  async handle({ inputs, ...name }, context) {
    const flow = await requireFlow(context.service, name);
    const asked = await flow.askInputs(inputs, new FlowScope(flow, context.service.surroundings));
    return askedInputsView(asked, context);
  },
});
