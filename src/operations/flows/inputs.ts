import { z } from "zod";
import { FlowScope } from "../../flow/scope.ts";
import { maskValue } from "../../model/masking.ts";
import { data, flowFields } from "../fields.ts";
import { requireFlow } from "../find.ts";
import { listOf, wholeList } from "../lists.ts";
import { defineOperation } from "../operation.ts";

export const askInputs = defineOperation({
  name: "flows.inputs",
  summary: "Says which inputs a run would ask for, given the values so far. It starts nothing.",
  route: "POST /flows/{namespace}/{flowId}/inputs",
  // It renders the flow's templates, as a run does.
  role: "operator",
  input: z.object({ ...flowFields, inputs: data.default({}).describe("By their ids. Any text stands for a file.") }),
  body: "inputs",
  output: listOf(
    z.object({ id: z.string(), values: z.array(z.string()).optional().describe("The choices, for one that has any.") }),
  ),
  audit: false,

  async handle({ inputs, ...name }, context) {
    const flow = await requireFlow(context.service, name);
    const asked = await flow.askInputs(inputs, new FlowScope(flow, context.service.surroundings));
    return wholeList(asked.map(({ id, values }) => ({ id, values: maskValue(values, context) })));
  },
});
