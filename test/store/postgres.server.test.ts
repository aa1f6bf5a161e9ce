import pg from "pg";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { gateId } from "../../src/model/gates.ts";
import { FencedOut } from "../../src/store/store.ts";
import { startFaultProxy } from "../support/servers/fault-proxy.ts";
import { freePort } from "../support/servers/free-port.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startPgBouncer } from "../support/servers/pgbouncer.ts";
import { queryOnce, startPostgres, throughPort } from "../support/servers/postgres.ts";
import { postgres } from "../support/stores.ts";
import { admission, admit, claim, count, FLOW, finish, openStore, times } from "./support.ts";

const COMMIT = "COMMIT\0";

async function behindProxy() {
  const { database } = await postgres.create();
  const proxy = await startFaultProxy(Number(new URL(database).port));
  const store = await openStore({ database: throughPort(database, proxy.port) });
  onTestFinished(() => proxy[Symbol.asyncDispose]());
  return { database, proxy, store };
}

async function connect(url: string) {
  const client = new pg.Client(url);
  client.on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

const someoneWaitsForALock = (url: string) => async () => {
  const sql = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  return (await queryOnce(url, sql)).length > 0;
};

describe.skipIf(await lacks("postgres"))("the PostgreSQL store", () => {
  describe("with several nodes", () => {
    it("is set up once when they start together", async () => {
      const settings = await postgres.create();
      const [store] = await times(5, () => openStore(settings));

      expect([await count(store, "tripline_format"), await count(store, "nodes")]).toEqual([1, 5]);
    });

    it("starts one execution for an event that reaches them all at once", async () => {
      const settings = await postgres.create();
      const nodes = await times(3, () => openStore(settings));

      for (let round = 0; round < 20; round++) {
        const identities = [{ key: `delivery ${round}`, keepUntil: null }];
        const results = await Promise.all(nodes.map((node) => admit(node, { identities })));
        expect(results.map(({ outcome }) => outcome).sort()).toEqual(["DUPLICATE", "DUPLICATE", "STARTED"]);
      }
    });

    it("adds a job once when they all ask for it under different flows", async () => {
      const settings = await postgres.create();
      const nodes = await times(3, () => openStore(settings));

      for (let round = 0; round < 20; round++) {
        const job = { kind: "wakeJob", id: `job ${round}`, jobKind: "any" } as const;
        await times(3, (index) => nodes[index].commit({ ...job, flow: `test/${index}` }));
      }

      expect([await count(nodes[0], "jobs"), await count(nodes[0], "jobs WHERE calls = 2")]).toEqual([20, 20]);
    });

    it("gives each job to one of them, and keeps a limit across them all", async () => {
      const settings = await postgres.create();
      const nodes = await times(3, () => openStore(settings));
      const gates = [{ id: gateId(FLOW, "flow"), capacity: 2 }];
      await times(60, (index) => admit(nodes[index % 3], {}, { gates }));

      const ran: string[] = [];
      const active: number[] = [];
      await times(3, async (index) => {
        while (ran.length < 60) {
          for (const job of await claim(nodes[index], 1)) {
            ran.push(job.id);
            active.push(await count(nodes[index], "executions WHERE state = 'RUNNING'"));
            await finish(nodes[index], job);
          }
        }
      });

      expect(new Set(ran).size).toBe(60);
      expect(Math.max(...active)).toBeLessThanOrEqual(2);
    });

    it("passes on the jobs of one whose lease ran out, and refuses its writes and claims from then on", async () => {
      const settings = await postgres.create();
      const [late, other] = await times(2, () => openStore(settings));
      const { executionId: id = "" } = await admit(late, {}, { claim: true });
      await queryOnce(settings.database, 'UPDATE nodes SET "expiresAt" = 0 WHERE id = $1', [late.node]);

      await other.commit({ kind: "heartbeat", workers: 1, workersInUse: 0, leaseMs: 10_000 });

      await expect(finish(late, { id, epoch: 1 })).rejects.toBeInstanceOf(FencedOut);
      expect(late.checkLease()).toBe(false);
      expect(await claim(late)).toEqual([]);
      expect(await claim(other)).toMatchObject([{ id, epoch: 2 }]);
    });

    it("does not let one give itself up for dead when the clock leaps in the middle of its heartbeat", async () => {
      const settings = await postgres.create();
      const store = await openStore(settings);
      const { executionId: id = "" } = await admit(store, {}, { claim: true });
      const leapAfterRenewal = `
        CREATE FUNCTION leap() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW."expiresAt" = 0; RETURN NEW; END $$;
        CREATE TRIGGER leap BEFORE UPDATE OF workers ON nodes FOR EACH ROW EXECUTE FUNCTION leap()`;
      await queryOnce(settings.database, leapAfterRenewal);

      await store.commit({ kind: "heartbeat", workers: 1, workersInUse: 0, leaseMs: 10_000 });

      const owned = "SELECT jobs.id FROM jobs JOIN nodes ON nodes.id = jobs.owner";
      expect(await queryOnce(settings.database, owned)).toEqual([{ id }]);
    });

    it("takes the locks of one that falls silent in the middle of a commit", async () => {
      const { database, proxy, store: silent } = await behindProxy();
      const other = await openStore({ database });
      const { executionId: id = "" } = await admit(silent, {}, { claim: true });
      const blocker = await connect(database);
      await blocker.query("BEGIN; SELECT * FROM jobs FOR UPDATE");
      const cutShort = finish(silent, { id, epoch: 1 }).catch((error) => error);
      await expect.poll(someoneWaitsForALock(database)).toBe(true);
      proxy.stall();
      await blocker.query("COMMIT");

      expect((await admit(other)).outcome).toBe("STARTED");
      proxy.cut();
      expect(await cutShort).toMatchObject({ kind: "unavailable" });
    });

    it("ends the transaction of one that falls silent half-way through a statement", async () => {
      const settings = await postgres.create();
      const store = await openStore(settings);
      const silent = await connect(`${settings.database}?application_name=tripline`);
      await silent.query("BEGIN");
      const { rows } = await silent.query("SELECT pg_current_xact_id(), pg_backend_pid() AS pid");

      silent.connection.parse({ name: "", text: "SELECT 1", types: [] }, false);

      await expect.poll(() => count(store, `pg_stat_activity WHERE pid = ${rows[0].pid}`)).toBe(0);
    });
  });

  describe("when a commit goes wrong", () => {
    it("finds out that it went through although the answer was lost", async () => {
      const { proxy, store } = await behindProxy();

      const dropped = proxy.dropAfter(COMMIT);
      const result = await admit(store, {}, { claim: true });
      await dropped;

      expect(result.state).toBe("RUNNING");
      await finish(store, { id: result.executionId ?? "", epoch: 1 });
      expect(await count(store, "executions")).toBe(1);
    });

    it("finds out that it did not when the COMMIT itself was lost", async () => {
      const { proxy, store } = await behindProxy();

      void proxy.dropBefore(COMMIT);

      await expect(admit(store)).rejects.toMatchObject({ code: "store.unavailable" });
      expect(await count(store, "events")).toBe(0);
    });

    it("says so when it cannot find out, and frees what it may have claimed on joining again", async () => {
      const { proxy, store } = await behindProxy();

      proxy.refuse();
      void proxy.dropAfter(COMMIT);
      await expect(admit(store, {}, { claim: true })).rejects.toMatchObject({ code: "store.unanswered" });
      expect(store.checkLease()).toBe(false);

      proxy.heal();
      await store.join();
      expect(await claim(store)).toMatchObject([{ epoch: 2 }]);
    });

    it("tries again after a deadlock", async () => {
      const settings = await postgres.create();
      const store = await openStore(settings);
      const { executionId: id = "" } = await admit(store, {}, { claim: true });
      const rival = await connect(settings.database);
      // The server fails whichever transaction looks for a deadlock first.
      await rival.query("BEGIN; SET deadlock_timeout = '1min'; SELECT * FROM jobs FOR UPDATE");

      const finishing = finish(store, { id, epoch: 1 });
      await rival.query(`DO $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))) LOOP
          PERFORM pg_sleep(0.01);
        END LOOP;
        PERFORM FROM nodes FOR UPDATE;
      END $$; COMMIT`);

      await finishing;
      expect(await count(store, "executions WHERE state = 'SUCCESS'")).toBe(1);
    });
  });

  it("stores a thousand events in two transactions, each as short as one for two events", async () => {
    const store = await openStore(await postgres.create(), { now: () => 5000, at: () => () => {} });
    await admit(store);
    const query = vi.spyOn(pg.Client.prototype, "query");
    onTestFinished(() => query.mockRestore());
    const statementsFor = async (events: number) => {
      query.mockClear();
      await times(events, (index) => admit(store, { identities: [{ key: `${events} ${index}`, keepUntil: 1 }] }));
      return query.mock.contexts.filter((client) => (client as pg.Client).pipeline).length;
    };
    const transactions = async () => (await store.read.query("SELECT 1 FROM events GROUP BY xmin::text")).length;

    const few = await statementsFor(2);

    expect(few).toBeGreaterThan(0);
    const before = await transactions();
    // The first few leave at once, and all the rest follow together.
    expect(await statementsFor(1000)).toBe(2 * few);
    expect((await transactions()) - before).toBe(2);
  });

  it("splits a batch of large events into several transactions", async () => {
    const store = await openStore(await postgres.create());
    const data = JSON.stringify("x".repeat(12_000_000));

    await times(4, () => admit(store, { data }));

    expect(await store.read.query("SELECT count(*) AS count FROM events GROUP BY xmin::text")).toEqual([
      { count: 2 },
      { count: 2 },
    ]);
  });

  it("uses at most six connections", async () => {
    const store = await openStore(await postgres.create());

    await times(50, () => Promise.all([admit(store), store.read.query("SELECT pg_sleep(0.01)")]));

    const ours = "pg_stat_activity WHERE datname = current_database() AND application_name = 'tripline'";
    expect(await count(store, ours)).toBeLessThanOrEqual(6);
  });

  it("vacuums the jobs table when many jobs have ended", async () => {
    const settings = await postgres.create();
    const store = await openStore(settings);
    await admit(store);

    await queryOnce(
      settings.database,
      `INSERT INTO jobs (id, kind, flow, lane, status, priority, epoch, crashes, held, calls)
       SELECT n, '', '', '', 'ready', 0, 0, 0, 0, 0 FROM generate_series(1, 60000) AS n;
       DELETE FROM jobs`,
    );

    await expect.poll(() => count(store, "pg_stat_user_tables WHERE relname = 'jobs' AND vacuum_count > 0")).toBe(1);
  });

  it("keeps what it acknowledged through a crash of a server that is set not to wait for the disk", async () => {
    await using server = await startPostgres({ settings: { synchronous_commit: "off", wal_writer_delay: "10s" } });
    const store = await openStore({ database: server.url });
    await admit(store);

    await server.stop();
    await expect(admit(store)).rejects.toMatchObject({ kind: "unavailable" });
    await server.start();

    expect(await count(store, "events")).toBe(1);
  });

  it("takes the password from PGPASSWORD when the URL has none", async () => {
    const url = new URL((await postgres.create()).database);
    vi.stubEnv("PGPASSWORD", url.password);
    onTestFinished(() => void vi.unstubAllEnvs());

    const store = await openStore({ database: Object.assign(url, { password: "" }).href });

    expect(await count(store, "nodes")).toBe(1);
  });

  it("speaks TLS, and checks the certificate when asked to", async () => {
    await using server = await startPostgres({ tls: true });
    const byName = server.url.replace("127.0.0.1", "localhost");

    for (const options of ["sslmode=require", `sslmode=verify-full&sslrootcert=${server.certificate}`]) {
      const store = await openStore({ database: `${byName}?${options}` });
      expect(await count(store, "pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl")).toBe(1);
    }
    await expect(openStore({ database: `${byName}?sslmode=verify-full` })).rejects.toThrow(
      /self-signed.*sslrootcert=FILE/,
    );
    await expect(openStore({ database: byName })).rejects.toThrow(/no encryption.*sslmode/);
  });

  describe("refuses to start, in one line and without the password,", () => {
    const SECRET = "hunter-two";

    async function refusal(url: string | URL) {
      const error = await openStore({ database: String(url) }).catch((thrown) => thrown);
      expect(error.message).not.toMatch(new RegExp(`\n|${SECRET}`));
      return error.message;
    }

    it.each([
      `mysql://me:${SECRET}@localhost/db`,
      `postgres://me:${SECRET}/x@localhost/db`,
      `postgres://me:1/${SECRET}@localhost/db`,
      SECRET,
    ])("on the URL %s", async (url) => expect(await refusal(url)).toMatch(/is not a PostgreSQL URL/));

    it("when nothing listens", async () => {
      const url = `postgres://me:${SECRET}@127.0.0.1:${await freePort()}/db`;
      expect(await refusal(url)).toMatch(/ECONNREFUSED.*Check that the server is running/);
    });

    it("on a wrong password or database", async () => {
      const { database } = await postgres.create();

      expect(await refusal(Object.assign(new URL(database), { password: SECRET }))).toMatch(/authentication failed/);
      expect(await refusal(`${database}x`)).toMatch(/does not exist. Create the database/);
    });

    it("for a user who may not create or change the tables", async () => {
      const { database } = await postgres.create();
      const username = new URL(database).pathname.slice(1);
      await queryOnce(
        database,
        `CREATE USER ${username} PASSWORD '${SECRET}'; REVOKE CREATE ON SCHEMA public FROM public`,
      );
      const url = Object.assign(new URL(database), { username, password: SECRET });

      expect(await refusal(url)).toMatch(/permission denied for schema public. Make that user the owner/);
      await openStore({ database });
      await queryOnce(database, `GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${username}`);
      expect(await refusal(url)).toMatch(/permission denied for table/);
    });

    it("on another program's table of the same name, and leaves the database as it was", async () => {
      const { database } = await postgres.create();
      await queryOnce(database, "CREATE TABLE jobs ()");

      expect(await refusal(database)).toMatch(/"jobs" already exists. Give Tripline an empty database/);
      expect(await queryOnce(database, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")).toHaveLength(1);
    });

    it("on a newer format", async () => {
      const { database } = await postgres.create();
      await openStore({ database });
      await queryOnce(database, "UPDATE tripline_format SET version = version + 1");

      expect(await refusal(database)).toMatch(/Upgrade Tripline/);
    });
  });
});

describe.skipIf(await lacks("postgres", "pgbouncer"))("the PostgreSQL store behind PgBouncer", () => {
  it("is set up, admits, claims and finishes in transaction mode", async () => {
    await using pooler = await startPgBouncer({ url: (await postgres.create()).database });
    const nodes = await times(3, () => openStore({ database: pooler.url }));
    const gates = [{ id: gateId(FLOW, "flow"), capacity: 50 }];

    await times(3, async (index) => {
      const node = nodes[index];
      for (let round = 0; round < 10; round++) {
        await node.commit(admission({}, { gates }));
        await Promise.all((await claim(node)).map((job) => finish(node, job)));
      }
    });

    expect(await count(nodes[0], "executions WHERE state = 'SUCCESS'")).toBe(30);
  });
});
