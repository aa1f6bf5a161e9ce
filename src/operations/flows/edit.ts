import { z } from "zod";
import { flowKey } from "../../model/execution.ts";
import { flowFields } from "../fields.ts";
import { defineOperation } from "../operation.ts";
import { detailView, flowDetail } from "./view.ts";

export const source = z.string().describe("The flow, as YAML.");

const expectedRevision = z
  .int()
  .min(1)
  .optional()
  .describe("The revision that you started from. If someone has saved another since, the answer is 409.");

export const createFlow = defineOperation({
  name: "flows.create",
  summary: "Stores a new flow.",
  route: "POST /flows",
  role: "admin",
  input: z.object({ source }),
  body: "source",
  output: flowDetail,
  audit: { subject: (_input, made) => (made ? flowKey(made.namespace, made.id) : "a new flow") },

  async handle({ source }, context) {
    const { flow, problems } = await context.service.flows.save(source, {
      expectedRevision: 0,
      by: context.caller.name,
    });
    return detailView(flow, problems, context);
  },
});

export const updateFlow = defineOperation({
  name: "flows.update",
  summary: "Stores a new revision of a flow that was made through the API.",
  route: "PUT /flows/{namespace}/{flowId}",
  role: "admin",
  input: z.object({ ...flowFields, source, expectedRevision }),
  body: "source",
  output: flowDetail,

  async handle({ namespace, flowId, source, expectedRevision }, context) {
    const edit = { key: flowKey(namespace, flowId), expectedRevision, by: context.caller.name };
    const { flow, problems } = await context.service.flows.save(source, edit);
    return detailView(flow, problems, context);
  },
});

export const deleteFlow = defineOperation({
  name: "flows.delete",
  summary: "Removes a flow that was made through the API. Its accepted work finishes, and its history stays.",
  route: "DELETE /flows/{namespace}/{flowId}",
  role: "admin",
  input: z.object({ ...flowFields, expectedRevision }),
  output: z.void(),
  handle: ({ namespace, flowId, expectedRevision }, { service }) =>
    service.flows.remove(flowKey(namespace, flowId), { expectedRevision }),
});
