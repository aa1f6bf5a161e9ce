import { unescape as unescapeUrl } from "node:querystring";
import { z } from "zod";
import { maskValue } from "../../model/masking.ts";
import { briefEvents } from "../../store/queries/events.ts";
import { findExecution } from "../../store/queries/executions.ts";
import { eventsAbout } from "../../store/queries/why.ts";
import { recordId, triggerPath } from "../fields.ts";
import { requireEvent } from "../find.ts";
import { defineOperation } from "../operation.ts";
import { eventFate, fate, fateWithoutEvent } from "./event-fate.ts";
import { askTriggers, verdict } from "./triggers.ts";

const MOST_EVENTS = 20;

const answer = z.object({
  about: z.string(),
  summary: z.string().describe("The answer in short."),
  events: z.array(fate).describe("The newest events about it, newest first, with what became of each."),
  triggers: z.array(verdict).describe("What each storage trigger makes of the address, those that cover it first."),
});

export type WhyAnswer = z.output<typeof answer>;

export const why = defineOperation({
  name: "why",
  summary: "Says why an object or an event did or did not start a flow.",
  route: "GET /why",
  role: "viewer",
  input: z.object({
    about: z
      .string()
      .min(1)
      .max(4096)
      .describe(
        "s3://bucket/key, az://container/name, a file's absolute path, the id of an event or an execution, or an event's subject.",
      ),
  }),
  output: answer,

  async handle({ about }, context) {
    const { service } = context;
    const { read } = service.store;
    if (recordId.safeParse(about).success) {
      const execution = await findExecution(read, about);
      if (execution?.eventId === null) {
        return { about, summary: context.mask(await fateWithoutEvent(service, execution)), events: [], triggers: [] };
      }
      const event = await eventFate(context, await requireEvent(service, execution?.eventId ?? about));
      return { about, summary: event.explanation, events: [event], triggers: [] };
    }

    const address = canonical(about);
    const { verdicts, mentioning } = await askTriggers(service, address, MOST_EVENTS);
    const ids = [...new Set([...(await eventsAbout(read, address, MOST_EVENTS)), ...mentioning])].sort().reverse();
    const events = await Promise.all((await briefEvents(read, ids)).map((row) => eventFate(context, row)));
    const found = { about: address, events, triggers: maskValue(verdicts, context) };
    return { ...found, summary: summarize(found) };
  },
});

/** Azure's portal and tools show a blob by its URL. */
function canonical(address: string): string {
  const path = /^https:\/\/[^./]+\.(?:blob|dfs)\.core\.[^/]+\/([^?]+)/.exec(address)?.[1];
  return path ? `az://${unescapeUrl(path)}` : address.replace(/^(s3|az):/i, (scheme) => scheme.toLowerCase());
}

function summarize({ about, events, triggers }: Omit<WhyAnswer, "summary">): string {
  const covering = triggers.filter(({ covered }) => covered);
  const pending = covering.find(({ pending }) => pending);
  const latest = events.find(({ outcome }) => outcome !== "DUPLICATE") ?? events[0];
  if (latest && !pending) return latest.explanation;
  const first = pending ?? covering[0];
  if (first) return `${triggerPath(first)} covers it. ${first.reason}`;
  return `No trigger covers ${about}, and no event about it is stored.`;
}
