import { z } from "zod";
import { flowKey, splitFlowKey } from "../model/execution.ts";
import { ALERT_KINDS } from "../model/notice.ts";
import { duration } from "../plugin/fields.ts";
import { defineTrigger } from "../plugin/trigger.ts";

const kind = z.enum(ALERT_KINDS);

export const alertTrigger = defineTrigger({
  type: "core.trigger.Alert",
  notInKestra: true,
  summary:
    "Starts a flow when a trigger fails or recovers, an event is missing, a queue is stuck or someone runs a flow.",
  config: z.strictObject({
    on: z
      .union([kind.transform((one) => [one]), z.array(kind).min(1)])
      .default(["TRIGGER_FAILING", "TRIGGER_RECOVERED", "EVENT_MISSING", "QUEUE_STUCK"])
      .describe("The kinds of alert. By default all but MANUAL_RUN."),
    namespace: z.string().optional().describe("Only about flows in this namespace or below it."),
    flowId: z.string().optional().describe("Only about flows with this id."),
    stuckAfter: duration()
      .prefault("PT15M")
      .describe("A queue is stuck once an execution has waited this long to start."),
  }),
  event: z.object({
    kind: kind.describe("What happened."),
    message: z.string().describe("The same in a sentence, with the cause."),
    date: z.string().describe("When."),
    namespace: z.string().describe("Of the flow that it is about."),
    flowId: z.string().describe("That flow's id."),
    triggerId: z.string().optional().describe("The trigger that fails, has recovered or misses an event."),
    executionId: z.string().optional().describe("The manual run, or the oldest execution of a stuck queue."),
  }),
  examples: [
    { title: "Anything that needs attention in production", config: { namespace: "prod" } },
    { title: "Record manual runs", config: { on: ["MANUAL_RUN"] } },
  ],
  concurrent: true,
  observer: {
    interest: ({ on, stuckAfter }) => ({ topics: on, stuckAfter: on.includes("QUEUE_STUCK") ? stuckAfter : undefined }),

    observe({ config, info, notice: { topic, flow, at, data } }) {
      // A flow that is in trouble is the wrong one to tell, but another trigger's silence is no trouble of its own.
      const isSilenceNextDoor = topic === "EVENT_MISSING" && data.triggerId !== info.triggerId;
      if (flow === flowKey(info.namespace, info.flowId) && !isSilenceNextDoor) return undefined;
      const about = splitFlowKey(flow);
      const isInNamespace = config.namespace === undefined || `${about.namespace}.`.startsWith(`${config.namespace}.`);
      if (!isInNamespace || (config.flowId ?? about.flowId) !== about.flowId) return undefined;
      return { data: { kind: topic, date: new Date(at).toISOString(), ...about, ...data } };
    },
  },
});
