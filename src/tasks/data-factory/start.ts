import type { Factory, FactoryReply } from "../../connectors/data-factory.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { ControlContext } from "../../plugin/control.ts";
import type { CreateRunConfig } from "./create-run.ts";

type Context = ControlContext<CreateRunConfig>;
type Call = () => Promise<FactoryReply>;

const THROTTLED_PAUSE_MS = 60_000;
/** Azure counts its limit on calls by the hour. */
const MOST_CALLS = 60;

/**
 * Starts the pipeline at most once, and gives its run's id. The API has no idempotency key, so the intent is stored
 * before each call and its outcome after. An intent without an outcome cannot be told from a run that started.
 */
export async function startRun(context: Context, factory: Factory): Promise<string> {
  const { config, once, stored, wait } = context;
  for (let number = 1; ; number++) {
    // Only the process that stored the intent has it.
    let call: Call | undefined;
    await once(`intent-${number}`, async () => {
      call = await factory.prepareRun(config.pipelineName, (await config.parameters?.()) ?? {});
      return true;
    });
    await stored();
    const outcome = await once(`outcome-${number}`, () => makeCall(context, call, number < MOST_CALLS));
    await stored();
    if (typeof outcome === "string") return outcome;
    await wait(`throttled-${number}`, { until: outcome });
  }
}

/** The id of the run that `startRun` started, if it got so far. */
export function startedRun({ recall }: Context): string | undefined {
  for (let number = 1; ; number++) {
    const outcome = recall<string | number>(`outcome-${number}`);
    if (typeof outcome !== "number") return outcome;
  }
}

/** Gives the run's id, or the time at which to call again. */
async function makeCall(context: Context, call: Call | undefined, mayCallAgain: boolean): Promise<string | number> {
  const { config, host, log } = context;
  const inDoubt = (cause: string): TriplineError =>
    new TriplineError("datafactory.may-have-started", {
      problem: `A run of "${config.pipelineName}" may have started: ${cause}`,
      fix: "Look at the factory's monitor before you restart this execution, which starts another.",
    });

  if (!call) throw inDoubt("the service stopped before Azure's answer was stored.");
  const { code, runId, message } = await call().catch((error: unknown) => {
    throw inDoubt(describeError(error));
  });
  if (code < 300 && runId) {
    log("INFO", `Started run ${runId} of "${config.pipelineName}".`);
    return runId;
  }
  if (code === 429 && mayCallAgain) {
    log("WARN", "Azure is limiting calls. The next try is in a minute.");
    return host.clock.now() + THROTTLED_PAUSE_MS;
  }
  if (code < 400 || code >= 500) throw inDoubt(`Azure answered ${code} without a run's id. ${message}`.trim());
  throw new TriplineError("datafactory.refused", {
    problem: `Azure refused to run "${config.pipelineName}" with ${code}. ${message}`.trim(),
    fix: "Check the names and parameters, and that the identity may create runs.",
  });
}
