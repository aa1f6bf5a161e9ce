import { describe, expect, it } from "vitest";
import { Slots } from "../../src/tasks/scripts/process/slots.ts";

function queue(slots: Slots, flows: string[]) {
  const started: string[] = [];
  for (const flow of flows) void slots.acquire(flow, () => {}).then(() => started.push(flow));
  return started;
}

const settle = () => new Promise(setImmediate);

describe("script slots", () => {
  it("give a freed slot to the flow that holds the fewest, however long the other's queue", async () => {
    const slots = new Slots(2);
    const started = queue(slots, ["busy", "busy", "busy", "busy", "quiet"]);
    await settle();
    expect(started).toEqual(["busy", "busy"]);

    slots.release("busy");
    await settle();
    expect(started).toEqual(["busy", "busy", "quiet"]);
  });

  it("let flows that hold equally many take turns", async () => {
    const slots = new Slots(1);
    const started = queue(slots, ["a", "a", "a", "b", "b", "c"]);
    for (let turn = 0; turn < 6; turn++) {
      await settle();
      slots.release(started[turn]);
    }
    expect(started).toEqual(["a", "a", "b", "c", "a", "b"]);
  });

  it("pass over a waiter that was aborted", async () => {
    const slots = new Slots(1);
    const started = queue(slots, ["first"]);
    const aborted = slots.acquire("aborted", (listener) => listener(new Error("killed")));
    const later = queue(slots, ["later"]);
    await expect(aborted).rejects.toThrow("killed");

    slots.release("first");
    await settle();
    expect([...started, ...later]).toEqual(["first", "later"]);
  });
});
