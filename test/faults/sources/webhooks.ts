import { Agent } from "undici";
import { NAMESPACE, RETRY } from "../flows.ts";
import type { TestEvent } from "./ledger.ts";
import { outbox } from "./outbox.ts";
import type { Source, SourceContext } from "./source.ts";

const KEY = "a-key-for-the-fault-run";
const TIMEOUT_MS = 3000;
const SENT_TWICE_EVERY = 50;

/** The bulk of the webhooks, into the shortest flow. */
export function webhooks(context: SourceContext): Source {
  const source = webhookSource("webhooks", { weight: 600, lanes: 192 }, context);
  return { ...source, flow: { ...source.flow, isBrief: "trigger.body.isBrief" } };
}

/** A few webhooks into a slow flow: it queues at a limit, passes its text through a shell and a file, and sleeps. */
export function scripts(context: SourceContext): Source {
  const source = webhookSource("scripts", { weight: 1, lanes: 3 }, context);
  const script = {
    id: "script",
    type: "scripts.shell.Commands",
    commands: [`printf %s "{{ trigger.body.text }}" > text`],
    outputFiles: ["text"],
    retry: RETRY,
  };
  const between = [script, { id: "rest", type: "core.flow.Sleep", duration: "PT0.3S" }];
  const lastText = "{{ read(outputs.script.outputFiles.text) }}";
  return { ...source, flow: { ...source.flow, between, lastText, concurrency: { limit: 8 } } };
}

function webhookSource(
  name: string,
  { weight, lanes }: { weight: number; lanes: number },
  { ledger, cleanup, nodeUrls }: SourceContext,
): Source {
  const connect = (): Agent => new Agent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  let agent = connect();
  cleanup.defer(() => agent.destroy());

  const post = outbox<TestEvent>(ledger, lanes, async (event, { lane, failures }) => {
    const { statusCode, headers, body } = await agent.request({
      origin: nodeUrls[(lane + failures) % nodeUrls.length],
      path: `/api/v1/executions/webhook/${NAMESPACE}/${name}/${KEY}`,
      method: "POST",
      headers: { "content-type": "application/json", "idempotency-key": String(event.n) },
      body: JSON.stringify(event),
    });
    const answer = await body.text();
    ledger.records.add("answers", {
      source: name,
      event: String(event.n),
      status: statusCode,
      execution: statusCode === 200 ? JSON.parse(answer).id : undefined,
      retryAfter: headers["retry-after"]?.toString(),
    });
    if (statusCode >= 300) throw new Error(answer);
  });

  function send(count: number): void {
    const events = ledger.issue(name, count);
    for (const event of events) ledger.noteSent(name, String(event.n), event, "FILTERED");
    // Neighbours in the queue take different lanes, so the two copies race each other to different nodes.
    post(events.flatMap((event) => (event.n % SENT_TWICE_EVERY === 0 ? [event, event] : [event])));
  }

  return {
    name,
    flow: {
      trigger: { type: "core.trigger.Webhook", key: KEY, when: "{{ not trigger.body.isLeftOut }}" },
      event: "{{ trigger.body.n }}",
      text: "{{ trigger.body.text }}",
    },
    nameOf: ({ body }) => String(body.n),
    sender: { weight, send },
    hangUp() {
      void agent.destroy();
      agent = connect();
    },
  };
}
