// What everything above the store may count on, whichever database is below it.
import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { gateId } from "../../src/model/gates.ts";
import { findEvent } from "../../src/store/queries/events.ts";
import { findMarks, marksInRange } from "../../src/store/queries/triggers.ts";
import { FencedOut } from "../../src/store/store.ts";
import { manualClock } from "../support/clock.ts";
import { scratchFolder } from "../support/scratch.ts";
import { stores } from "../support/stores.ts";
import { admission, admit, claim, count, FLOW, finish, openStore, times } from "./support.ts";

const awkwardText = fc.string({
  unit: fc.constantFrom(..."\0\x01\x02 aBb'\"\\{},:$%_\né\uffff😀", "NULL", ":name"),
  maxLength: 6,
});

const remember = (scope: string, position: { key: string; value: string | null }[]) => ({
  ...admission(),
  scope,
  events: [],
  position,
});

describe.each(stores)("the store on $name", ({ create }) => {
  it("gives back any text as it was, and orders keys by their UTF-8 bytes", async () => {
    const store = await openStore(await create());
    let round = 0;

    const property = fc.property(fc.uniqueArray(awkwardText, { minLength: 1 }), async (texts) => {
      const scope = `scope ${round++}`;
      const marks = texts.map((text) => ({ key: `k${text}`, value: text }));
      await store.commit(remember(scope, marks));

      const keys = marks.map(({ key }) => key);
      const sorted = marks.toSorted((first, second) => Buffer.compare(Buffer.from(first.key), Buffer.from(second.key)));
      expect(await findMarks(store.read, scope, keys)).toEqual(marks);
      expect(await marksInRange(store.read, scope, { after: sorted[0].key, limit: 100 })).toEqual(sorted.slice(1));
    });
    await fc.assert(property, { numRuns: 30 });
  });

  it("stores half a surrogate pair as the replacement character", async () => {
    const store = await openStore(await create());
    const { eventId } = await admit(store, { subject: "a\ud83db" });

    expect((await findEvent(store.read, eventId))?.subject).toBe("a\ufffdb");
  });

  it("remembers a name of up to 2,400 bytes, and keeps an event with a longer one as INVALID", async () => {
    const store = await openStore(await create());
    const [longest, tooLong] = [1200, 2000].map((bytes) => randomBytes(bytes).toString("hex"));
    const arrive = (name: string) => admit(store, { subject: name, marks: [{ key: name, value: "seen" }] });

    expect(await Promise.all([arrive(longest), arrive(tooLong)])).toMatchObject([
      { outcome: "STARTED" },
      { outcome: "INVALID", reason: expect.stringContaining("over 2400 bytes") },
    ]);
    expect(await findMarks(store.read, "scope", [longest, tooLong])).toEqual([{ key: longest, value: "seen" }]);
  });

  it("keeps the largest exact integer, null and a payload of megabytes", async () => {
    const store = await openStore(await create());
    const data = JSON.stringify("é\\".repeat(2_000_000));
    const { eventId, executionId } = await admit(store, { data }, { createdAt: Number.MAX_SAFE_INTEGER });

    expect((await findEvent(store.read, eventId))?.data === data).toBe(true);
    expect(await store.read.query("SELECT id, createdAt, endedAt FROM executions")).toEqual([
      { id: executionId, createdAt: Number.MAX_SAFE_INTEGER, endedAt: null },
    ]);
  });

  it("keeps each of any number of rows that are stored together, however alike they are", async () => {
    const store = await openStore(await create());
    const details = fc.record({ subject: fc.constantFrom(undefined, "a", "a", "b"), data: awkwardText });
    const alike = fc.tuple(details, fc.integer({ min: 1, max: 70 })).map(([one, count]) => Array(count).fill(one));
    await fc.assert(
      fc.property(fc.oneof(alike, fc.array(details, { maxLength: 70, size: "max" })), async (sent) => {
        const events = sent.flatMap((event) => admission(event).events);
        await store.commit({ ...admission(), events });

        const sql = "SELECT subject, data FROM events WHERE id = :id";
        const ids = events.map(({ id }) => ({ id }));
        expect(await store.read.queryEach(sql, ids)).toEqual(
          sent.map(({ subject = null, data }) => ({ subject, data })),
        );
      }),
      { numRuns: 30 },
    );
  });

  it("answers one query for many sets of parameters in their order, with each set's own limit", async () => {
    const store = await openStore(await create());
    const marks = [..."abc"].map((key) => ({ key, value: "" }));
    await store.commitAll([remember("one", marks), remember("two", marks)]);

    const sql = "SELECT scope || key AS foundKey FROM marks WHERE scope = :scope ORDER BY key DESC LIMIT :count";
    const rows = await store.read.queryEach<{ foundKey: string }>(sql, [
      { scope: "two", count: 2 },
      { scope: "none", count: 5 },
      { scope: "one", count: 1 },
      { scope: "two", count: 1 },
    ]);
    expect(rows.map(({ foundKey }) => foundKey)).toEqual(["twoc", "twob", "onec", "twoc"]);
  });

  it("fails a bad change alone, with all that was alongside it", async () => {
    const store = await openStore(await create());
    const { eventId } = await admit(store);

    const results = await Promise.allSettled([
      admit(store),
      store.commit(admission({ id: eventId }), { alongside: [remember("scope", [{ key: "k", value: "v" }])] }),
      admit(store),
    ]);

    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect([await count(store, "events"), await count(store, "jobs"), await count(store, "marks")]).toEqual([3, 3, 0]);
  });

  it("starts one execution for an identity, within a batch and across batches", async () => {
    const store = await openStore(await create());
    const deliver = () => admit(store, { identities: [{ key: "same", keepUntil: null }] });

    const results = [...(await times(3, deliver)), await deliver()];

    expect(results.map(({ outcome }) => outcome)).toEqual(["STARTED", "DUPLICATE", "DUPLICATE", "DUPLICATE"]);
    expect(new Set(results.map(({ executionId }) => executionId)).size).toBe(1);
  });

  it("hands each job out once, oldest first, with its event", async () => {
    const store = await openStore(await create());
    await times(5, (index) => admit(store, { data: `${index}` }));

    const claims = [await claim(store, 2), await claim(store), await claim(store)];

    expect(claims.map((jobs) => jobs.map(({ execution }) => execution?.eventData).join(""))).toEqual(["01", "234", ""]);
  });

  it("hands out large events only while there is room, in order, and holds up no other flow", async () => {
    const store = await openStore(await create());
    for (const data of ["a".repeat(200_000), "b".repeat(200_000), "c"]) await admit(store, { data });
    await admit(store, { data: "d" }, {}, "test/other");

    const claims = [await claim(store, 100, 0), await claim(store, 100, 1), await claim(store, 100, 1)];

    const initials = claims.map((jobs) => jobs.map(({ execution }) => execution?.eventData?.[0]).join(""));
    expect(initials).toEqual(["d", "a", "bc"]);
  });

  it("refuses the writes of an earlier claim", async () => {
    const store = await openStore(await create());
    await admit(store);
    const [first] = await claim(store);
    const release = { kind: "sleepJob", flow: FLOW, id: first.id, calls: 0, dueAt: 0 } as const;
    await store.commit(release, { fence: { jobId: first.id, epoch: first.epoch } });
    const [second] = await claim(store);

    await expect(finish(store, first)).rejects.toBeInstanceOf(FencedOut);
    await finish(store, second);
    expect(await count(store, "executions WHERE state = 'SUCCESS'")).toBe(1);
  });

  it("hands out a sleeping job when it is due, whatever else sleeps with no time set", async () => {
    const clock = manualClock();
    const store = await openStore(await create(), clock);
    await admit(store);
    const [{ id, epoch }] = await claim(store);
    await store.commit({ kind: "sleepJob", flow: FLOW, id, calls: 0, dueAt: null }, { fence: { jobId: id, epoch } });
    const { executionId } = await admit(store, {}, { startAt: clock.now() + 1000 });

    clock.advance(999);
    expect(await claim(store)).toEqual([]);
    clock.advance(1);
    expect(await claim(store)).toMatchObject([{ id: executionId }]);
  });

  it("keeps a flow's newest limit when a node that is behind applies an older one", async () => {
    const store = await openStore(await create());
    const applyLimit = (revision: number, flow: number) =>
      store.commit({
        kind: "applyLimits",
        flow: FLOW,
        revision,
        limits: { capacities: { flow }, ratePeriod: 0, keys: {} },
      });
    await applyLimit(2, 1);
    await applyLimit(1, 5);

    const gates = [{ id: gateId(FLOW, "flow"), capacity: 5 }];
    const admitted = await times(2, () => admit(store, {}, { gates }));
    expect(admitted.map(({ state }) => state)).toEqual(["CREATED", "QUEUED"]);
  });

  it("lets jobs through a gate in order, no more than its limit at a time, and leaves nothing behind", async () => {
    const store = await openStore(await create());

    const sizes = fc.record({ capacity: fc.integer({ min: 1, max: 4 }), total: fc.integer({ min: 1, max: 9 }) });
    const property = fc.property(sizes, async ({ capacity, total }) => {
      const gates = [{ id: gateId(FLOW, "flow"), capacity }];
      const waiting = (await times(total, () => admit(store, {}, { gates }))).map(({ executionId }) => executionId);
      while (waiting.length > 0) {
        const running = await claim(store);
        expect(running.map(({ id }) => id)).toEqual(waiting.splice(0, capacity));
        await Promise.all(running.map((job) => finish(store, job)));
      }
      expect([await count(store, "jobs"), await count(store, "gates")]).toEqual([0, 0]);
    });
    await fc.assert(property, { numRuns: 10 });
  });

  it("has everything that it acknowledged when it is opened again, and frees the jobs of a node that left", async () => {
    const settings = { data: scratchFolder(), ...(await create()) };
    const store = await openStore(settings);
    const { executionId } = await admit(store, {}, { claim: true });
    await store.commit({ kind: "leave" });
    await store.close();

    expect(await claim(await openStore(settings))).toMatchObject([{ id: executionId, epoch: 2 }]);
  });
});
