import type pg from "pg";
import { blame } from "./errors.ts";
import { quoteNames, type Statement } from "./statements.ts";

type Command = "BEGIN ISOLATION LEVEL READ COMMITTED" | "COMMIT";

const MAX_PREPARED = 500;

/** By the store's text: PostgreSQL's, and the name under which a connection keeps its plan. */
const known = new Map<string, { text: string; name?: string }>();

function prepared(sql: string): { text: string; name?: string } {
  const found = known.get(sql);
  if (found) return found;
  if (known.size >= MAX_PREPARED) return { text: quoteNames(sql) };
  const fresh = { text: quoteNames(sql), name: `tripline_${known.size}` };
  known.set(sql, fresh);
  return fresh;
}

/** The statements of one transaction, on a pipelined connection: each is sent at once, and they run in order. */
export class Session {
  /** Once a statement has failed, all later ones fail for that reason alone. */
  private firstError: Error | undefined;

  constructor(
    private readonly client: pg.PoolClient,
    private readonly keepsPlans: boolean,
    /** How many bytes of rows it may still send. */
    private allowance: number,
  ) {}

  /** Rejects if this statement or any before it failed. */
  async ask(statement: Statement | Command): Promise<pg.QueryResult> {
    if (typeof statement !== "string") this.charge(statement);
    if (this.firstError) throw this.firstError;
    const query = typeof statement === "string" ? { text: statement } : this.queryFor(statement);
    this.gatherWrites();
    try {
      const result = await this.client.query(query);
      if (!this.firstError) return result;
    } catch (error) {
      this.firstError ??= blame(error);
    }
    throw this.firstError;
  }

  /** Leaves a failure for the next `ask` to report. */
  tell(statement: Statement | Command): void {
    this.ask(statement).catch(() => undefined);
  }

  private charge({ values }: Statement): void {
    for (const value of values) if (Buffer.isBuffer(value)) this.allowance -= value.length;
    if (this.allowance < 0) this.firstError ??= new Error("These changes are too large for one transaction.");
  }

  private queryFor({ text: sql, values }: Statement): pg.QueryConfig {
    const { text, name } = prepared(sql);
    return { text, values, name: this.keepsPlans ? name : undefined };
  }

  // Statements that follow each other with no wait between them leave in one packet.
  private gatherWrites(): void {
    const { stream } = this.client.connection;
    if (stream.writableCorked) return;
    stream.cork();
    // A tick that is asked for from a promise job comes after all promise jobs.
    queueMicrotask(() => process.nextTick(() => stream.uncork()));
  }
}
