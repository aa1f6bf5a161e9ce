import { STATUS_CODES } from "node:http";
import { CERTIFICATE_FAULTS } from "../../model/certificates.ts";
import { describeError, TriplineError } from "../../model/problem.ts";

const EXCERPT_LENGTH = 500;

interface Advice {
  code: string;
  when: RegExp;
  what: string;
  fix?: string;
}

const ADVICE: Advice[] = [
  {
    code: "http.timeout",
    when: /^UND_ERR_CONNECT_TIMEOUT$/,
    what: "no connection was made in time",
    fix: "Check that the server can be reached, or raise options.timeout.connectTimeout.",
  },
  {
    code: "http.timeout",
    when: /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/,
    what: "it timed out waiting for the reply",
    fix: "If the server needs longer, raise options.timeout.readIdleTimeout.",
  },
  {
    code: "http.unreachable",
    when: /^ECONNREFUSED$/,
    what: "the connection was refused",
    fix: "Check the port, and that the server is running.",
  },
  {
    code: "http.unreachable",
    when: /^(ENOTFOUND|EAI_AGAIN)$/,
    what: "the host name could not be resolved",
    fix: "Check its spelling, and this machine's DNS.",
  },
  ...CERTIFICATE_FAULTS.map((fault) => ({
    code: "http.bad-certificate",
    what: "its certificate is not trusted",
    ...fault,
  })),
];

export function requestFailed(host: string, cause: unknown): TriplineError {
  if (cause instanceof TriplineError) return cause;
  const reason = (cause as NodeJS.ErrnoException).code ?? "";
  const advice = ADVICE.find(({ when }) => when.test(reason));
  return new TriplineError(advice?.code ?? "http.failed", {
    problem: `The request to ${host} failed: ${advice ? `${advice.what} (${reason})` : describeError(cause)}.`,
    fix: advice?.fix,
    kind: "unavailable",
    cause,
  });
}

export function replyTooLarge(host: string, maxBytes: number): TriplineError {
  return new TriplineError("http.too-large", {
    problem: `The reply from ${host} is over the limit of ${maxBytes} bytes for a value.`,
    fix: "Use core.http.Download to keep it as a file, or raise --max-value-size.",
    kind: "too-large",
  });
}

/** One sentence on a reply that is not the one hoped for. Its body usually says why. */
export function describeReply(host: string, code: number, body: string): string {
  const status = `${host} answered ${code} ${STATUS_CODES[code] ?? ""}`.trimEnd();
  // Half of a secret that the server echoes would escape masking, so a long body is left out instead of being cut.
  const excerpt = body.length > EXCERPT_LENGTH ? "" : body.trim();
  return excerpt ? `${status}: ${excerpt}` : `${status}.`;
}
