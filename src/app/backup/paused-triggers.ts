// What happened between the backup and the loss is in no backup, so a restored trigger may be about to repeat it.
// Each is left paused, for a person to decide.
import { parse } from "yaml";
import { countSlots, dueThrough } from "../../calendar/timetable.ts";
import type { PausedTrigger } from "../../cli/app.ts";
import type { Flow, Trigger } from "../../flow/compiled.ts";
import { loadFlow } from "../../flow/load.ts";
import { FlowScope } from "../../flow/scope.ts";
import { catchUp } from "../../intake/cursors/missed-slots.ts";
import { isTimeTrigger, seriesId, timetableOf } from "../../intake/cursors/series.ts";
import { describeError } from "../../model/problem.ts";
import { ALL_TIME, within } from "../../model/time-range.ts";
import { counted } from "../../model/words.ts";
import type { Offline } from "../../operations/offline.ts";
import type { Reader, Transaction } from "../../store/dialect.ts";
import { findFlowRevisions, flowHeadsSince } from "../../store/queries/flows.ts";
import { findCursor } from "../../store/queries/slots.ts";
import { findTriggers } from "../../store/queries/triggers.ts";
import type { Change } from "../../store/rules/index.ts";
import { blankTrigger, type TriggerRef } from "../../store/rules/triggers.ts";
import type { TriggerRow } from "../../store/schema.ts";
import { applyChanges } from "../../store/transfer.ts";

const MOST_SLOTS_COUNTED = 100_000;

export async function pauseTriggers(
  transaction: Transaction,
  offline: Offline,
  takenAt: string,
): Promise<PausedTrigger[]> {
  const triggers = await enabledTriggers(transaction, offline);
  const rows = new Map((await findTriggers(transaction, triggers)).map((row) => [nameOf(row), row]));
  const held = await heldCounts(transaction);
  const paused: PausedTrigger[] = [];
  const changes: Change[] = [];

  for (const { loaded, ...reference } of triggers) {
    const name = nameOf(reference);
    const row = rows.get(name) ?? blankTrigger(reference);
    if (row.pausedBecause === null)
      changes.push({ kind: "setPaused", ...reference, because: `Restored from a backup of ${takenAt}.` });
    const waiting = held.get(name);
    const firings = [waiting && counted(waiting, "held event"), await whatIsDue(transaction, offline, loaded, row)];
    const wouldFire = firings.filter(Boolean).join(", and ") || "nothing";
    paused.push({ trigger: name, wouldFire, pausedBefore: row.pausedBecause });
  }
  await applyChanges(transaction, offline.host.clock.now(), changes);
  return paused.sort((first, second) => first.trigger.localeCompare(second.trigger));
}

const nameOf = ({ flow, triggerId }: TriggerRef): string => `${flow}/${triggerId}`;

/** Each with its flow, if that loads here. */
async function enabledTriggers(read: Reader, { catalogue }: Offline): Promise<(TriggerRef & { loaded?: Flow })[]> {
  const heads = (await flowHeadsSince(read, 0)).filter(({ removedAt }) => removedAt === null);
  return (await findFlowRevisions(read, heads)).flatMap(({ flow, source }) => {
    const loaded = loadFlow(source, { catalogue }).flow;
    return enabledTriggerIds(loaded ?? asWritten(source)).map((triggerId) => ({ flow, triggerId, loaded }));
  });
}

interface Switchable {
  id: unknown;
  disabled?: unknown;
  triggers?: readonly Switchable[] | null;
}

/** From the YAML alone, so that a flow whose plugin is not at hand is paused too. */
function asWritten(source: string): Switchable {
  return parse(source, { merge: true, logLevel: "silent", maxAliasCount: -1 });
}

function enabledTriggerIds(flow: Switchable): string[] {
  const triggers = flow.disabled === true ? [] : (flow.triggers ?? []);
  return triggers.filter(({ disabled }) => disabled !== true).map(({ id }) => String(id));
}

async function heldCounts(read: Reader): Promise<Map<string, number>> {
  const rows = await read.query<TriggerRef & { count: number }>(
    `SELECT flow, triggerId, count(*) AS count FROM events WHERE outcome = 'HELD' AND outcome <> 'STARTED'
     GROUP BY flow, triggerId`,
  );
  return new Map(rows.map((row) => [nameOf(row), row.count]));
}

async function whatIsDue(
  read: Reader,
  offline: Offline,
  flow: Flow | undefined,
  { triggerId, lastSuccess }: TriggerRow,
): Promise<string | undefined> {
  const trigger = flow?.triggers.find(({ id }) => id === triggerId);
  if (!flow || !trigger) return "unknown, since its flow does not load here (is a --plugin missing?)";
  if (isTimeTrigger(trigger)) {
    const unknown = (error: unknown): string => `unknown: ${offline.surroundings.mask(describeError(error))}`;
    return dueSlots(read, offline, flow, trigger).catch(unknown);
  }
  const { poll, listen } = trigger.definition;
  if (!poll && !listen) return undefined;
  if (lastSuccess === null) return "what a new trigger would, since it had not reached its source yet";
  return `whatever is new at its source since about ${new Date(lastSuccess).toISOString().slice(0, 16)}Z`;
}

async function dueSlots(read: Reader, offline: Offline, flow: Flow, trigger: Trigger): Promise<string | undefined> {
  const now = offline.host.clock.now();
  const timetable = timetableOf(trigger, await trigger.config.render(new FlowScope(flow, offline.surroundings)));
  const cursor = await findCursor(read, seriesId(flow.key, trigger));
  if (!cursor) return timetable.kind === "windows" ? "every window since its startTime" : undefined;
  if (timetable.kind === "schedule") {
    catchUp({ ...cursor, halt: cursor.halt ?? { cause: "paused", since: now } }, timetable, { now, startedAt: now });
  }
  const due = within(cursor.live.pending, { from: ALL_TIME.from, to: dueThrough(timetable, now) });
  const count = countSlots(timetable, due, MOST_SLOTS_COUNTED);
  if (count === 0) return undefined;
  if (timetable.kind === "windows") return counted(count, "window");
  return `${counted(count, "missed time")}${count === MOST_SLOTS_COUNTED ? " or more" : ""}`;
}
