// A trigger and a task for a help desk's HTTP API. docs/plugins.md walks through it.
import { defineTask, defineTrigger, duration, placed, TaskError, toJson, z } from "tripline/plugin";

const url = placed("url", z.url()).describe("Address of the help desk's API.");

export const newTicket = defineTrigger({
  type: "acme.tickets.Trigger",
  summary: "Starts a flow for each new ticket.",
  config: z.strictObject({ url, interval: duration().prefault("PT1M").describe("Time between polls.") }),
  event: z.object({ id: z.int().describe("The ticket's number."), title: z.string().describe("Its title.") }),
  examples: [{ title: "Every minute", config: { url: "http://localhost:9000" } }],
  concurrent: true,

  source: (config) => config.url,
  pollInterval: (config) => config.interval,

  async poll({ config, marks, emit, signal }) {
    const after = (await marks.get(["after"])).get("after") ?? "0";
    const response = await fetch(`${config.url}/tickets?after=${after}`, { signal: withDeadline(signal) });
    if (!response.ok) throw new Error(`The help desk answered ${response.status}.`);

    const tickets = /** @type {{ id: number, title: string }[]} */ (await response.json());
    const last = tickets.at(-1);
    if (!last) return;
    // The events and the new position are stored together, so a crash loses neither and repeats neither.
    await emit(
      tickets.map(({ id, title }) => ({ identity: String(id), data: { id, title } })),
      [{ key: "after", value: String(last.id) }],
    );
  },
});

export const reply = defineTask({
  type: "acme.tickets.Reply",
  summary: "Replies to a ticket.",
  config: z.strictObject({
    url,
    ticket: z.int().describe("The ticket's number."),
    text: z.string().describe("The reply."),
  }),
  output: z.object({ status: z.int().describe("The help desk's status code.") }),
  examples: [{ title: "Say thanks", config: { url: "http://localhost:9000", ticket: 7, text: "Thanks!" } }],

  async run({ config, info, log, signal }) {
    const response = await fetch(`${config.url}/tickets/${config.ticket}/replies`, {
      method: "POST",
      // A task that was in flight at a crash runs again, under the same task run id.
      headers: { "content-type": "application/json", "idempotency-key": info.taskRunId },
      body: toJson({ text: config.text }),
      signal: withDeadline(signal),
    });
    await response.body?.cancel();
    const outputs = { status: response.status };
    if (!response.ok)
      throw new TaskError("tickets.refused", { problem: `The help desk answered ${response.status}.`, outputs });
    log("INFO", `Replied to ticket ${config.ticket}.`);
    return outputs;
  },
});

/** @param {AbortSignal} signal */
function withDeadline(signal) {
  return AbortSignal.any([signal, AbortSignal.timeout(30_000)]);
}
