import * as fc from "fast-check";
import type { FaultKind } from "./kinds.ts";

export interface PlannedFault {
  kind: FaultKind;
  /** Which node it is aimed at. */
  member: number;
  /** From 0 to 1. */
  strength: number;
  /** How many of that node's tasks it lets pass before it strikes. */
  spares: number;
}

/** The seed decides it all. Every kind comes once, in any order, and then each as often as its weight says. */
export async function planFaults(
  kinds: FaultKind[],
  count: number,
  members: number,
  seed: number,
): Promise<PlannedFault[]> {
  const sample = <Value>(arbitrary: fc.Arbitrary<Value>, numRuns: number): Promise<Value[]> =>
    fc.sample(arbitrary, { seed, numRuns, plugins: [fc.unbiased()] });

  const [eachOnce] = await sample(fc.shuffledSubarray(kinds, { minLength: kinds.length }), 1);
  const faults = fc.record({
    kind: fc.oneof(...kinds.map((kind) => ({ arbitrary: fc.constant(kind), weight: kind.weight }))),
    member: fc.nat(members - 1),
    strength: fc.nat(1000).map((thousandths) => thousandths / 1000),
    spares: fc.nat(10),
  });
  return (await sample(faults, count)).map((fault, index) => ({ ...fault, kind: eachOnce[index] ?? fault.kind }));
}
