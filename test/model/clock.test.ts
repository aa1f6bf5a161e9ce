import { expect, it } from "vitest";
import { clockReading, sleep } from "../../src/model/clock.ts";

it("ends a sleep on time though the clock is set back, but waits for a time of day to come", async () => {
  let offset = 0;
  const clock = clockReading(() => Date.now() + offset);
  const fired: string[] = [];
  const cancel = clock.at(clock.now() + 10, () => fired.push("time of day"));
  const sleeping = sleep(clock, 20).then(() => fired.push("sleep"));

  offset = -3_600_000;
  await sleeping;
  cancel();

  expect(fired).toEqual(["sleep"]);
});
