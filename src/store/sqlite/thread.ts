// The entry of a worker thread that holds one SQLite connection, so that no query or sync stalls the event loop.
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { describeError, TriplineError } from "../../model/problem.ts";
import { applyBatch, type Batch, type BatchOutcome } from "../batch.ts";
import type { Transaction } from "../dialect.ts";
import { storeUnavailable } from "../store.ts";
import { type Connection, connect } from "./connection.ts";
import type { Failure, Reply, Request, ThreadOptions } from "./protocol.ts";
import { sqliteTransaction } from "./transaction.ts";

const DATABASE_FAULTS = /^SQLITE_(FULL|IOERR|BUSY|LOCKED|NOMEM|READONLY|CANTOPEN|CORRUPT|NOTADB)/;

let connection: Connection;
let transaction: Transaction;

async function commit(batch: Batch): Promise<BatchOutcome> {
  const { database } = connection;
  try {
    await transaction.execute("BEGIN IMMEDIATE");
    const outcome = await applyBatch(transaction, batch);
    await transaction.execute("COMMIT");
    return outcome;
  } finally {
    if (database.inTransaction) database.exec("ROLLBACK");
  }
}

async function answer(request: Request): Promise<unknown> {
  switch (request.type) {
    case "open":
      connection = connect(workerData as ThreadOptions);
      transaction = sqliteTransaction(connection.database);
      return undefined;
    case "commit":
      return commit(request.batch);
    case "query":
      return transaction.queryEach(request.sql, request.parameterSets);
    case "close":
      return connection.close();
  }
}

function failureOf(thrown: unknown): Failure {
  const atFault = thrown instanceof Sqlite.SqliteError && DATABASE_FAULTS.test(thrown.code);
  const error = atFault ? storeUnavailable(thrown.message) : thrown;
  if (!(error instanceof TriplineError)) return { problem: describeError(error) };
  return { code: error.code, problem: error.problem, fix: error.fix, kind: error.kind };
}

const reply = (message: Reply): void => parentPort?.postMessage(message);

// Nothing in `answer` waits for I/O, so each request is answered before the next message is read.
parentPort?.on("message", (request: Request) => {
  answer(request).then(
    (result) => reply({ result }),
    (error: unknown) => reply({ failure: failureOf(error) }),
  );
});
