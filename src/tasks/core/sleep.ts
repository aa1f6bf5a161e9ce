import { z } from "zod";
import { defineControl } from "../../plugin/control.ts";
import { deferred, duration } from "../../plugin/fields.ts";

export const sleepTask = defineControl({
  type: "core.flow.Sleep",
  summary: "Waits. The execution holds no worker and no memory meanwhile, and the wait outlasts a restart.",
  config: z.strictObject({ duration: deferred(duration()).describe("How long to wait.") }),
  examples: [{ title: "Wait five minutes", config: { duration: "PT5M" } }],

  async run({ config, startedAt, once, wait }) {
    const until = await once("until", async () => startedAt + (await config.duration()));
    await wait("sleep", { until });
    return { state: "SUCCESS" };
  },
});
