import pg from "pg";
import { TriplineError } from "../../model/problem.ts";
import { resultTypes } from "./values.ts";

/** How Tripline's connections show in `pg_stat_activity`. */
export const APPLICATION_NAME = "tripline";

const CONNECT_TIMEOUT_MS = 5000;

export function parseUrl(text: string): URL {
  const url = URL.parse(text.trim());
  // A stray `/`, `?` or `#` in a password can leave a URL that parses, with part of the password as its host.
  const splitPassword = url?.username === "" && text.includes("@") && !url.searchParams.has("user");
  if (!url || splitPassword || !/^postgres(ql)?:$/.test(url.protocol)) {
    throw new TriplineError("store.bad-url", {
      problem: "--database is not a PostgreSQL URL.",
      fix: "Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with signs such as / ? # @ in the password percent-encoded.",
    });
  }
  // Gives sslmode the meaning that it has in psql and in every provider's instructions.
  url.searchParams.set("uselibpqcompat", "true");
  url.searchParams.set("application_name", APPLICATION_NAME);
  return url;
}

export function createPool(url: URL, options: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url.href,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    types: resultTypes,
    ...options,
  });
  // A broken connection fails the queries that wait on it, and the pool replaces it. There is nothing more to do.
  const ignore = (): void => {};
  pool.on("error", ignore);
  pool.on("connect", (client) => client.on("error", ignore));
  return pool;
}
