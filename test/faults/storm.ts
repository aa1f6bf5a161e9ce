import type { World } from "./kinds.ts";
import type { PlannedFault } from "./plan.ts";
import type { Call } from "./sink.ts";
import type { Ledger } from "./sources/ledger.ts";
import { until } from "./until.ts";

const MOST_FAULTS_AT_ONCE = 3;
/** The senders get no further ahead of the sink than this, so that faults and work are spread over each other. */
const MOST_ROUNDS_AHEAD = 6;
/** How long a fault waits for its node to have a task in flight. */
const AIM_MS = 500;
const PATIENT_AIM_MS = 20_000;

export interface StormOptions {
  events: number;
  onRound?(number: number): void;
}

/**
 * Sends the events in rounds, with one fault in each: half of a round's events go before the fault, and half into it.
 * It goes at the service's pace, however busy the machine.
 */
export async function storm(
  world: World,
  ledger: Ledger,
  plan: PlannedFault[],
  { events, onRound }: StormOptions,
): Promise<void> {
  const sendShare = sharing(world, events, 2 * plan.length);
  const mostAwaited = (MOST_ROUNDS_AHEAD * events) / plan.length;
  const lastOn = new Map<unknown, Promise<void>>();
  const underWay = new Set<Promise<void>>();

  async function playRound(fault: PlannedFault): Promise<void> {
    sendShare();
    const inFlight = await aim(world, fault);
    const striking = strike(world, ledger, fault, inFlight);
    sendShare();
    await striking;
  }

  for (const [number, fault] of plan.entries()) {
    const occupied = fault.kind.occupies(world.members[fault.member]);
    await lastOn.get(occupied);
    while (underWay.size >= MOST_FAULTS_AT_ONCE) await Promise.race(underWay);
    if (!(await until(() => ledger.awaited.size <= mostAwaited))) {
      ledger.records.add("mishaps", { what: "the work stood still", detail: `in round ${number}` });
      break;
    }
    onRound?.(number + 1);
    const round = playRound(fault).finally(() => underWay.delete(round));
    lastOn.set(occupied, round);
    underWay.add(round);
  }
  await Promise.all(underWay);
}

/** Gives a function that sends the next of so many equal shares of the events, from every sender by its weight. */
function sharing({ sources }: World, events: number, shares: number): () => void {
  const senders = sources.flatMap(({ sender }) => sender ?? []);
  const totalWeight = senders.reduce((sum, { weight }) => sum + weight, 0);
  let share = 0;
  return () => {
    for (const { weight, send } of senders) {
      const sentBy = (done: number): number => Math.ceil((done * events * weight) / (shares * totalWeight));
      send(sentBy(share + 1) - sentBy(share));
    }
    share++;
  };
}

async function aim({ members, sink }: World, { kind, member, spares }: PlannedFault): Promise<Call | undefined> {
  const isTarget = ({ node, task }: Call): boolean => node === members[member].node.name && task === "first";
  let seen = 0;
  const inFlight = await sink.nextCall((call) => isTarget(call) && seen++ === spares, AIM_MS);
  return inFlight ?? (kind.needsTask ? sink.nextCall(isTarget, PATIENT_AIM_MS) : undefined);
}

async function strike(world: World, { records }: Ledger, fault: PlannedFault, inFlight?: Call): Promise<void> {
  const member = world.members[fault.member];
  const between = (least: number, most: number): number => least + fault.strength * (most - least);
  const at = Date.now();
  try {
    await fault.kind.strike({ ...member, between, inFlight });
  } catch (error) {
    records.add("mishaps", { what: `could not ${fault.kind.name}`, detail: String(error) });
  }
  records.add("faults", { kind: fault.kind.name, node: member.node.name, at, until: Date.now() });
}
