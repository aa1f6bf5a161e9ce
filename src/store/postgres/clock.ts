import type pg from "pg";
import { type Clock, clockReading } from "../../model/clock.ts";

/** In epoch milliseconds. */
export const DATABASE_NOW = "(date_part('epoch', clock_timestamp()) * 1000)::bigint";

const TOLERANCE_MS = 50;

/**
 * The database's time, counted on between readings by this machine's steady timer. All nodes go by it, so one whose own
 * clock is wrong, or jumps, fires no schedule early and prunes nothing too soon.
 */
export class DatabaseClock {
  readonly clock: Clock = clockReading(() => Math.floor(performance.now() + this.offset));
  private offset = Date.now() - performance.now();

  async synchronize(pool: pg.Pool): Promise<void> {
    const asked = performance.now();
    const { rows } = await pool.query(`SELECT ${DATABASE_NOW} AS now`);
    // It read its clock at some moment between the question and the answer. A slow answer so changes nothing.
    const least = rows[0].now - performance.now();
    const most = rows[0].now - asked;
    if (this.offset < least - TOLERANCE_MS || this.offset > most + TOLERANCE_MS) this.offset = least;
  }
}
