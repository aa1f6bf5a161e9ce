import type { Admission } from "../../model/event.ts";
import { toJson } from "../../model/json.ts";
import { succeeded } from "../../model/states.ts";
import type { Data, MaybePromise } from "../../model/value.ts";
import type { FinishedExecution, PushReply } from "../../plugin/push.ts";
import type { PushContext, SourceEvent } from "../../plugin/trigger.ts";
import { webhookVariables } from "./request.ts";
import type { WebhookConfig } from "./webhook.ts";

type Context = PushContext<WebhookConfig>;

export function webhookReply(context: Context, event: SourceEvent, admission: Admission): MaybePromise<PushReply> {
  const { eventId, outcome, reason, executionId } = admission;
  if (outcome === "FILTERED") return { status: 204 };
  if (executionId === undefined) {
    const status = outcome === "INVALID" ? 422 : outcome === "DUPLICATE" ? 200 : 202;
    return { status, body: JSON.stringify({ eventId, outcome, message: reason }) };
  }
  const { wait, responseCode, responseBody, responseHeaders, responseContentType } = context.config;
  if (wait || responseCode || responseBody || responseHeaders || responseContentType !== "application/json") {
    return tailoredReply(context, event, admission, executionId);
  }
  return { status: 200, body: summary(context, admission) };
}

async function tailoredReply(
  context: Context,
  event: SourceEvent,
  admission: Admission,
  id: string,
): Promise<PushReply> {
  const { config } = context;
  const finished = config.wait ? await context.finished(id) : undefined;
  if (finished && !succeeded(finished.state)) return { status: 500, body: summary(context, admission, finished) };

  const names: Data = {
    trigger: webhookVariables(event.data),
    execution: { id, state: finished?.state ?? admission.state },
    outputs: finished?.outputs,
  };
  const headers = { "content-type": `${config.responseContentType}; charset=utf-8` };
  const added = Object.entries((await config.responseHeaders?.(names)) ?? {});
  const usual =
    finished && config.returnOutputs ? toJson(finished.outputs ?? {}) : summary(context, admission, finished);
  return {
    status: (await config.responseCode?.(names)) ?? 200,
    headers: { ...headers, ...Object.fromEntries(added.map(([name, value]) => [name.toLowerCase(), value])) },
    body: (await config.responseBody?.(names)) ?? usual,
  };
}

// It says nothing of the request, since callers print answers in places where their headers must not show.
function summary({ info }: Context, admission: Admission, finished?: FinishedExecution): string {
  const { executionId, eventId, outcome, labels = {} } = admission;
  const state = finished?.state ?? admission.state;
  return toJson({
    tenantId: "main",
    id: executionId,
    namespace: info.namespace,
    flowId: info.flowId,
    flowRevision: info.revision,
    trigger: { id: info.triggerId, type: "io.kestra.plugin.core.trigger.Webhook" },
    outputs: finished?.outputs,
    labels: Object.entries(labels).map(([key, value]) => ({ key, value })),
    state: state && { current: state },
    url: `/executions/${executionId}`,
    eventId,
    outcome,
  });
}
