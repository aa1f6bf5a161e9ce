import type { Factory, FactoryReply } from "../../connectors/data-factory.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { ControlContext } from "../../plugin/control.ts";
import type { CreateRunConfig } from "./create-run.ts";

type Context = ControlContext<CreateRunConfig>;
/** `status` is absent when it could not be read, and `message` then says why. */
type Look = { at: number; status?: string; message?: string };

const FINAL_STATUSES = ["Succeeded", "Failed", "Cancelled"];
// Giving up lets a `retry` start a second run beside the first, so an outage is sat out for long.
const LONGEST_BLINDNESS_MS = 60 * 60_000;

/** Waits for the run to end. Each look is stored, so the wait goes on after a restart. */
export async function followRun(
  context: Context,
  factory: Factory,
  runId: string,
): Promise<{ status: string; message: string }> {
  const { once } = context;
  let blindSince: number | undefined;
  for (let number = 1; ; number++) {
    const { at, status, message = "" } = await once(`look-${number}`, () => look(context, factory, runId));
    if (status && FINAL_STATUSES.includes(status)) return { status, message };

    blindSince = status ? undefined : (blindSince ?? at);
    if (blindSince !== undefined && at - blindSince >= LONGEST_BLINDNESS_MS) {
      throw new TriplineError("datafactory.lost-run", {
        problem: `The pipeline run ${runId} could not be read for an hour, and may still be going. ${message}`,
        fix: "Check that the identity may read runs, and look at the factory's monitor.",
      });
    }
    try {
      await context.wait(`pause-${number}`, { until: at + context.config.checkFrequency.interval });
    } catch (error) {
      const isTimeout = error instanceof TriplineError && error.code === "task.timeout";
      if (isTimeout) await cancelRun(context, factory, runId);
      throw error;
    }
  }
}

async function look({ host, log }: Context, factory: Factory, runId: string): Promise<Look> {
  const { code, status, message } = await replyOf(factory.getRun(runId));
  const at = host.clock.now();
  if (code === 200 && status) return { at, status, message: message || undefined };
  const cause = code ? `Azure answered ${code}. ${message}`.trim() : message;
  log("WARN", `Could not read run ${runId}: ${cause}`);
  return { at, message: cause };
}

export async function cancelRun(context: Context, factory: Factory, runId: string): Promise<void> {
  await context.once("cancel", () => cancel(context, factory, runId));
}

async function cancel({ log }: Context, factory: Factory, runId: string): Promise<boolean> {
  const { code, message } = await replyOf(factory.cancelRun(runId));
  const isCancelled = code >= 200 && code < 300;
  log("WARN", isCancelled ? `Cancelled run ${runId}.` : `Could not cancel run ${runId}, which may go on. ${message}`);
  return isCancelled;
}

/** Silence has the code 0. */
function replyOf(call: Promise<FactoryReply>): Promise<FactoryReply> {
  return call.catch((error: unknown) => ({ code: 0, message: describeError(error) }));
}
