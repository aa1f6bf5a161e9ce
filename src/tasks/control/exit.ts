import { z } from "zod";
import { defineControl } from "../../plugin/control.ts";

export const exit = defineControl({
  type: "core.execution.Exit",
  summary: "Ends the execution in a state. Tasks under way finish and `finally` runs, but no other task starts.",
  config: z.strictObject({
    state: z
      .enum(["SUCCESS", "WARNING", "FAILED", "KILLED", "CANCELLED"])
      .default("SUCCESS")
      .describe("The final state."),
  }),
  examples: [{ title: "Stop when there is nothing to do", config: { runIf: "{{ trigger.body.items is empty }}" } }],

  async run({ config, exit }) {
    exit(config.state);
    return { state: config.state };
  },
});
