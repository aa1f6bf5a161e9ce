import { setTimeout as sleep } from "node:timers/promises";
import type { World } from "./kinds.ts";
import type { PlannedFault } from "./plan.ts";
import type { Ledger } from "./sources/ledger.ts";
import { until } from "./until.ts";

const MOST_FAULTS_AT_ONCE = 3;
/** The senders get no further ahead of the sink than this, so that faults and work are spread over each other. */
const MOST_ROUNDS_AHEAD = 6;
/** How long a fault waits for its node to have a task in flight. */
const AIM_MS = 1000;

/** Sends the events in rounds, with one fault in each. It goes at the service's pace, however busy the machine. */
export async function storm(world: World, ledger: Ledger, plan: PlannedFault[], events: number): Promise<void> {
  const senders = world.sources.flatMap(({ sender }) => sender ?? []);
  const totalWeight = senders.reduce((sum, { weight }) => sum + weight, 0);
  const perRound = events / plan.length;
  const lastOn = new Map<unknown, Promise<void>>();
  const underWay = new Set<Promise<void>>();

  for (const [round, fault] of plan.entries()) {
    const occupied = fault.kind.occupies(world.members[fault.member]);
    await lastOn.get(occupied);
    while (underWay.size >= MOST_FAULTS_AT_ONCE) await Promise.race(underWay);
    if (!(await until(() => ledger.awaited.size <= MOST_ROUNDS_AHEAD * perRound))) {
      ledger.records.add("mishaps", { what: "the work stood still", detail: `in round ${round}` });
      break;
    }

    for (const { weight, send } of senders) {
      const sentBy = (rounds: number): number => Math.ceil((rounds * events * weight) / (plan.length * totalWeight));
      send(sentBy(round + 1) - sentBy(round));
    }
    const striking = strike(world, ledger, fault).finally(() => underWay.delete(striking));
    lastOn.set(occupied, striking);
    underWay.add(striking);
  }
  await Promise.all(underWay);
}

async function strike({ members, sink }: World, { records }: Ledger, fault: PlannedFault): Promise<void> {
  const member = members[fault.member];
  const node = member.node.name;
  await sleep(fault.delayMs);
  const inFlight = await sink.nextCall((call) => call.node === node && call.task === "first", AIM_MS);
  const at = Date.now();
  const between = (least: number, most: number): number => least + fault.strength * (most - least);
  try {
    await fault.kind.strike({ ...member, between, inFlight });
  } catch (error) {
    records.add("mishaps", { what: `could not ${fault.kind.name}`, detail: String(error) });
  }
  records.add("faults", { kind: fault.kind.name, node, at, until: Date.now() });
}
