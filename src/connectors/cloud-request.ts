import { setMaxListeners } from "node:events";
import { Readable } from "node:stream";
import { describeError, TriplineError } from "../model/problem.ts";
import { duration } from "../plugin/fields.ts";

export const requestTimeoutField = duration()
  .prefault("PT30S")
  .describe("Longest wait for an answer, retries included. A request that moves data gets twenty times as long.");

/** How many times `requestTimeout` a request gets when it carries or copies one part of an object. */
export const TRANSFER_PATIENCE = 20;

export interface RequestLimits {
  timeout: number;
  signal?: AbortSignal;
}

/** A request to a cloud service that did not succeed. `status` is absent when no answer came. */
export class CloudError extends TriplineError {
  readonly status: number | undefined;
  /** The service's own word for it, such as `NoSuchBucket`. */
  readonly reason: string | undefined;

  constructor(action: string, cause: unknown) {
    const { status, reason } = readSdkError(cause);
    const answer = status ? `${status} ${reason}: ` : "";
    const [detail = ""] = describeError(cause).split("\n");
    super("cloud.request-failed", {
      problem: `Could not ${action}: ${answer}${detail.replace(/\.$/, "")}.`,
      fix: ADVICE_BY_REASON[reason ?? ""] ?? adviceFor(status),
      kind: "unavailable",
      cause,
    });
    this.status = status;
    this.reason = reason;
  }
}

interface SdkError {
  name?: string;
  code?: string;
  statusCode?: number;
  details?: { errorCode?: string };
  $metadata?: { httpStatusCode?: number };
}

function readSdkError(cause: unknown): { status?: number; reason?: string } {
  const error = (cause ?? {}) as SdkError;
  return {
    status: error.$metadata?.httpStatusCode ?? error.statusCode,
    reason: error.code ?? error.details?.errorCode ?? error.name,
  };
}

/** Refusals that their status alone would put down to something else. */
const ADVICE_BY_REASON: Record<string, string> = {
  InvalidObjectState: "The object is archived. Restore it, then replay the event or restart the execution.",
  BlobArchived: "The blob is archived. Rehydrate it, then replay the event or restart the execution.",
  SnapshotsPresent: "Tripline deletes no snapshots. Delete them, and the blob can go.",
  LeaseIdMissing: "Someone holds a lease on the blob. It can go once that has ended.",
  RequestTimeTooSkewed: "Set this machine's clock right.",
};

function adviceFor(status: number | undefined): string | undefined {
  if (status === undefined) return "Check the endpoint, the credentials and the network.";
  if (status === 401 || status === 403) return "Check that the credentials are current and allow this.";
  if (status === 404) return "Check the name, and that it exists.";
  if (status === 429 || status === 503) return "The service is busy or is limiting requests.";
  return undefined;
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CloudError {
  return error instanceof CloudError && statuses.includes(error.status ?? 0);
}

/**
 * Runs one SDK call under a deadline. `action` completes "Could not ...".
 * The deadline is in real time, whatever the service's clock says, because the network is.
 */
export async function cloudRequest<Reply>(
  action: string,
  { timeout, signal }: RequestLimits,
  send: (abortSignal: AbortSignal) => Promise<Reply>,
): Promise<Reply> {
  signal?.throwIfAborted();
  const request = new AbortController();
  const givenUp = new Promise<never>((_, reject) => {
    request.signal.addEventListener("abort", () => reject(request.signal.reason));
  });
  const timer = setTimeout(() => request.abort(silence(timeout)), timeout);
  const cancel = (): void => request.abort(signal?.reason);
  // A listing has many requests in flight under one signal, which Node would report as a leak.
  if (signal) setMaxListeners(0, signal);
  signal?.addEventListener("abort", cancel);
  try {
    // The SDKs do not heed the signal while they fetch credentials or wait to retry.
    return await Promise.race([givenUp, send(request.signal)]);
  } catch (error) {
    signal?.throwIfAborted();
    throw new CloudError(action, error);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

/** A response's body that fails when the sender goes quiet. Time spent waiting for a slow reader does not count. */
export function guardBody(action: string, body: Readable, { timeout, signal }: RequestLimits): Readable {
  const stall = (): void => void body.destroy(silence(timeout));
  async function* chunks(): AsyncGenerator<Buffer> {
    let timer = setTimeout(stall, timeout);
    try {
      for await (const chunk of body) {
        clearTimeout(timer);
        signal?.throwIfAborted();
        yield chunk;
        timer = setTimeout(stall, timeout);
      }
    } catch (error) {
      signal?.throwIfAborted();
      throw new CloudError(action, error);
    } finally {
      clearTimeout(timer);
    }
  }
  // An error that comes before the first read is thrown by that read.
  body.on("error", () => {});
  return Readable.from(chunks(), { objectMode: false }).once("close", () => body.destroy());
}

function silence(timeout: number): Error {
  return new Error(`timed out after ${timeout / 1000} s without an answer`);
}
