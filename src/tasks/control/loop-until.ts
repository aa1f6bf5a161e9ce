import { z } from "zod";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import { defineControl } from "../../plugin/control.ts";
import { deferred, duration, isTruthy } from "../../plugin/fields.ts";
import { taskList } from "./branches.ts";

export const loopUntil = defineControl({
  type: "core.flow.LoopUntil",
  summary: "Runs tasks again and again, with a wait in between, until a condition holds.",
  config: z.strictObject({
    condition: deferred(z.string()).describe("Tested after each round, on that round's outputs."),
    tasks: taskList("One round.").min(1),
    failOnMaxReached: z.boolean().default(false).describe("Fails, rather than goes on, when a limit ends the loop."),
    checkFrequency: z
      .strictObject({
        interval: duration().prefault("PT1M").describe("The wait between rounds."),
        maxIterations: z.int().min(1).optional().describe("Most rounds. No limit by default."),
        maxDuration: duration().optional().describe("No round starts later than this after the first."),
      })
      .prefault({})
      .describe("How often, and for how long."),
  }),
  output: z.object({ iterationCount: z.int().describe("The rounds so far.") }),
  examples: [
    {
      title: "Wait for an export to be ready",
      config: {
        condition: "{{ fromJson(outputs.status.body).ready }}",
        checkFrequency: { interval: "PT30S", maxDuration: "PT1H" },
        failOnMaxReached: true,
        tasks: [{ id: "status", type: "core.http.Request", uri: "https://exports.example/status" }],
      },
    },
  ],
  container: true,
  onRestart: "afresh",

  async run({ config, host, startedAt, log, once, run, setOutputs, wait }) {
    const { interval, maxIterations = Infinity, maxDuration = Infinity } = config.checkFrequency;

    /** When the next round is due, or else the state in which the loop ends. */
    async function decide(rounds: number): Promise<number | FinalState> {
      if (isTruthy(await config.condition())) return "SUCCESS";
      const dueAt = host.clock.now() + interval;
      if (rounds < maxIterations && dueAt <= startedAt + maxDuration) return dueAt;
      log(
        config.failOnMaxReached ? "ERROR" : "WARN",
        `The condition did not hold after ${rounds} rounds, the most allowed.`,
      );
      return config.failOnMaxReached ? "FAILED" : "SUCCESS";
    }

    let state: FinalState = "SUCCESS";
    for (let rounds = 1; ; rounds++) {
      setOutputs({ iterationCount: rounds });
      state = worst(state, await run(config.tasks, { iteration: rounds - 1 }));
      if (!succeeded(state)) return { state };
      const next = await once(`after-${rounds}`, () => decide(rounds));
      if (typeof next !== "number") return { state: worst(state, next) };
      await wait(`round-${rounds}`, { until: next });
    }
  },
});
