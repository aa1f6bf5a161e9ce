import { setTimeout as pause } from "node:timers/promises";
import type pg from "pg";
import { isUnavailable, TriplineError } from "../../model/problem.ts";
import { applyBatch, type Batch, type BatchOutcome } from "../batch.ts";
import { LEASE_MS, storeUnavailable } from "../store.ts";
import { blame, isDeadlock, lostRaceForJob } from "./errors.ts";
import { Session } from "./session.ts";
import { once } from "./statements.ts";
import { postgresTransaction } from "./transaction.ts";
import { SILENCE_MS } from "./upkeep.ts";

const MOST_TRIES = 5;
const SETTLE_RETRY_MS = 200;

/** A larger batch fails, and so is split. Sent whole it could take so long that its node would pass for silent. */
const BATCH_BYTES = 32 * 1024 * 1024;

// Set for each transaction, since a pooler keeps nothing from one to the next.
const SETTINGS = {
  // A node that freezes or is cut off loses its locks well before its lease runs out.
  idle_in_transaction_session_timeout: SILENCE_MS,
  lock_timeout: 2 * SILENCE_MS,
  // Every statement here is written for an index. The jobs table swings between empty and huge faster than its
  // statistics follow, so the planner is given no other choice, and then has no cause to plan twice.
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_sort: "off",
  plan_cache_mode: "force_generic_plan",
  jit: "off",
};

const SET_UP = once(`
  SELECT pg_current_xact_id()::xid::text AS xid, concat(
    ${Object.entries(SETTINGS).map(([name, value]) => `set_config('${name}', '${value}', true)`)},
    CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
  )`);

/** Commits batches, one at a time, on the pool's one connection. */
export class Writer {
  private readonly direct = new WeakMap<pg.PoolClient, boolean>();

  constructor(private readonly pool: pg.Pool) {}

  async commit(batch: Batch): Promise<BatchOutcome> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.attempt(batch);
      } catch (error) {
        if (tries < MOST_TRIES && (isDeadlock(error) || lostRaceForJob(error))) continue;
        throw isDeadlock(error) ? storeUnavailable("its transactions keep deadlocking") : error;
      }
    }
  }

  private async attempt(batch: Batch): Promise<BatchOutcome> {
    const { client, session } = await this.connect(batch.commits.length > 1 ? BATCH_BYTES : Infinity);
    let sent: { xid: string; outcome: BatchOutcome } | undefined;
    try {
      session.tell("BEGIN ISOLATION LEVEL READ COMMITTED");
      const setUp = session.ask(SET_UP);
      setUp.catch(() => undefined);
      const outcome = await applyBatch(postgresTransaction(session), batch);
      sent = { xid: (await setUp).rows[0].xid, outcome };
      await session.ask("COMMIT");
      client.release();
      return outcome;
    } catch (error) {
      await giveBack(client, error);
      if (sent && isUnavailable(error) && (await this.wasCommitted(sent.xid, batch.node))) return sent.outcome;
      throw error;
    }
  }

  private async connect(allowance: number): Promise<{ client: pg.PoolClient; session: Session }> {
    let client: pg.PoolClient | undefined;
    try {
      client = await this.pool.connect();
      if (!this.direct.has(client)) this.direct.set(client, await isDirect(client));
      return { client, session: new Session(client, this.direct.get(client) === true, allowance) };
    } catch (error) {
      client?.release(true);
      throw blame(error);
    }
  }

  /**
   * Settles a COMMIT that got no answer. Every batch renews its node's lease, so that row names the last transaction
   * that went through, and locking it waits for one that is still open. pg_xact_status would not do: after a crash, the
   * id of a transaction that was lost can be given to another.
   *
   * If there is still no telling after a lease's length, the node has lost its lease, and with it any job that the
   * batch claimed.
   */
  private async wasCommitted(xid: string, node: string): Promise<boolean> {
    const deadline = performance.now() + LEASE_MS;
    while (performance.now() < deadline && !this.pool.ending) {
      try {
        const { rows } = await this.pool.query("SELECT xmin::text FROM nodes WHERE id = $1 FOR SHARE", [node]);
        if (rows.length === 0) break;
        return rows[0].xmin === xid;
      } catch {
        await pause(SETTLE_RETRY_MS);
      }
    }
    throw new TriplineError("store.unanswered", {
      kind: "unavailable",
      problem: "The database went away before it had confirmed this, so it may or may not be stored.",
      fix: "Try again in a moment. With the same Idempotency-Key, an event still runs only once.",
    });
  }
}

/** A pooler makes up the process id that it greets a client with. Behind one, a prepared statement may be gone. */
async function isDirect(client: pg.PoolClient): Promise<boolean> {
  const { rows } = await client.query("SELECT pg_backend_pid() AS pid");
  return "processID" in client && client.processID === rows[0].pid;
}

async function giveBack(client: pg.PoolClient, error: unknown): Promise<void> {
  // A new connection may reach a server that is well, such as the new primary.
  if (isUnavailable(error)) return client.release(true);
  await client.query("ROLLBACK").then(
    () => client.release(),
    () => client.release(true),
  );
}
