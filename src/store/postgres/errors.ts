import pg from "pg";
import { describeError, TriplineError } from "../../model/problem.ts";
import { storeUnavailable } from "../store.ts";

// A lost connection, a lack of resources, a shutdown or timeout, an I/O error, a refused login, a missing database or
// privilege, a server that has become a standby, an idle transaction that was ended, and a lock that never came.
const SERVER_FAULTS = /^(08|53|57|58|XX|28|3D|42501|25006|25P03|55P03)/;

const DEADLOCK = "40P01";

export function isDeadlock(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === DEADLOCK;
}

/** Two nodes added the same job at once, as can happen to one that belongs to no flow and so is under no flow's lock. */
export function lostRaceForJob(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.constraint === "jobs_pkey";
}

/** For an error from `pg`: `unavailable`, unless the server answered that the statement itself is at fault. */
export function blame(error: unknown): Error {
  if (error instanceof pg.DatabaseError && !SERVER_FAULTS.test(error.code ?? "08")) return error;
  return storeUnavailable(describeError(error));
}

const FIXES: [code: RegExp, fix: string][] = [
  [
    /^28/,
    "Check the user and password in --database, and that the server lets this host in (with sslmode, if it asks).",
  ],
  [/^3D/, "Create the database, or correct its name in --database."],
  [
    /^(42501|3F)/,
    "Make that user the owner of the database, or grant it CREATE on a schema and all on Tripline's tables.",
  ],
  [/^42P07/, "Give Tripline an empty database of its own."],
  [/^25006/, "Point --database at the primary, not at a standby."],
  [/CERT|SIGNATURE/, "Name the certificate of the server's authority with sslrootcert=FILE in --database."],
  [/^ENOENT/, "Check the files that --database names."],
];

/** One line on why the database cannot be used, which names it without its password. */
export function startupError(error: unknown, url: URL): TriplineError {
  if (error instanceof TriplineError) return error;
  const code = (error as { code?: string }).code ?? "";
  const [, fix] = FIXES.find(([pattern]) => pattern.test(code)) ?? [];
  return new TriplineError("store.cannot-open", {
    kind: "unavailable",
    problem: `Cannot use PostgreSQL at ${url.host}${url.pathname}: ${describeError(error)}.`,
    fix: fix ?? "Check that the server is running, and the host, port and sslmode in --database.",
  });
}
