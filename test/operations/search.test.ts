import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { newId } from "../../src/model/ids.ts";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { stores } from "../support/service.ts";
import { failing, HOOK, idsOf, probing, webhook } from "./support.ts";

const FLOWS = ["shop/orders", "shop.eu/orders-eu", "shopping/lists"];
const START = Date.parse("2030-01-01T08:30:00Z");
const minute = (number: number) => new Date(START + number * 60_000).toISOString();

describe.each(stores)("searching on $name", (store) => {
  it("gives for any filter and page what filtering everything by hand gives", async () => {
    const clock = manualClock();
    const { plugin, calls } = probe();
    await using served = await startServed({ store, clock, plugins: [plugin] });
    const tasks = [
      failing("fail", { condition: "{{ inputs.end == 'FAILED' }}" }),
      probing("held", { hold: true, runIf: "{{ inputs.end == 'RUNNING' }}" }),
    ];
    const inputs = ["end", "note", "team"].map((id) => ({ id, type: "STRING" }));
    await served.deploy(
      ...FLOWS.map((key) => ({ namespace: key.split("/")[0], id: key.split("/")[1], inputs, tasks })),
    );

    const runs = fc.record({
      flow: fc.constantFrom(...FLOWS),
      end: fc.constantFrom("SUCCESS", "FAILED", "RUNNING"),
      team: fc.constantFrom("a", "A", "ab"),
      note: fc.constantFrom("100%", "1000", 'say "Hi"', "a_c", "abc"),
    });
    const all: any[] = [];
    for (const [at, run] of (await fc.sample(runs, { numRuns: 40 })).entries()) {
      clock.set(minute(at));
      // The input called team must not pass for the label.
      const json = { end: run.end, note: run.note, team: "a" };
      const { id } = await served.api.ok(
        `POST /executions/${run.flow}?labels=team:${run.team}&wait=${run.end !== "RUNNING"}`,
        { json },
      );
      all.unshift({ ...run, id, at });
    }
    await expect.poll(() => calls.length).toBe(all.filter(({ end }) => end === "RUNNING").length);

    const filters = fc.record(
      {
        namespace: fc.constantFrom("shop", "shop.eu", "sho"),
        flowId: fc.constantFrom("orders", "lists"),
        states: fc.subarray(["SUCCESS", "FAILED", "RUNNING", "KILLED"], { minLength: 1 }),
        team: fc.constantFrom("a", "A"),
        q: fc.constantFrom("100%", 'SAY "hi', "a_c"),
        from: fc.nat(20),
        to: fc.integer({ min: 15, max: 45 }),
        page: fc.integer({ min: 1, max: 3 }),
        sort: fc.constantFrom("state.startDate:asc", "id:desc"),
      },
      { requiredKeys: [] },
    );
    const property = fc.property(filters, async (filter) => {
      const { namespace, flowId, states, team, q, from, to, page = 1, sort = "" } = filter;
      const expected = (sort.endsWith("asc") ? all.toReversed() : all).filter((run) => {
        const [ownNamespace, ownId] = run.flow.split("/");
        const isBelow = !flowId && ownNamespace.startsWith(`${namespace}.`);
        const isNamed = (!namespace || ownNamespace === namespace || isBelow) && (!flowId || ownId === flowId);
        const isInTime = run.at >= (from ?? 0) && run.at <= (to ?? 99);
        return (
          isNamed &&
          isInTime &&
          (states?.includes(run.end) ?? true) &&
          run.team === (team ?? run.team) &&
          run.note.toLowerCase().includes(q?.toLowerCase() ?? "")
        );
      });
      const dates = { startDate: from === undefined ? "" : minute(from), endDate: to === undefined ? "" : minute(to) };
      const query = new URLSearchParams({
        namespace: namespace ?? "",
        flowId: flowId ?? "",
        labels: team ? `team:${team}` : "",
        q: q ?? "",
        sort,
        ...dates,
      });
      for (const state of states ?? []) query.append("state", state);

      const found = await served.api.ok(`GET /executions/search?brief&size=4&page=${page}&${query}`);

      expect([found.total, idsOf(found)]).toEqual([
        expected.length,
        idsOf({ results: expected.slice(page * 4 - 4, page * 4) }),
      ]);
    });
    await fc.assert(property, { numRuns: 200 });
  });

  it("finds events and their executions by outcome, trigger and payload, a week back unless told", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock });
    await served.deploy({ triggers: [webhook({ when: "{{ trigger.body.paid }}" })] });
    const push = (order: string, paid: boolean) => served.api.ask(`POST ${HOOK}`, { json: { order, paid } });
    const old = (await push("order-1", true)).body;
    clock.advance("P8D");
    const recent = (await push("order-12", true)).body;
    await push("order-13", false);
    await served.run();
    const find = (path: string) => served.api.ok(`GET /${path}`);

    expect((await find("events?outcome=FILTERED&flowId=flow")).results).toMatchObject([
      { reason: expect.stringContaining("trigger.body.paid") },
    ]);
    expect(idsOf(await find("events?outcome=STARTED"))).toEqual([recent.eventId, old.eventId]);
    expect(idsOf(await find(`events?before=${recent.eventId}`))).toEqual([old.eventId]);
    expect(idsOf(await find("executions?triggerId=hook"))).toEqual([recent.id, old.id]);
    expect(await find("executions?q=ORDER-1")).toMatchObject({
      results: [{ id: recent.id }],
      since: "2030-01-02T08:30:00.000Z",
    });
    expect(idsOf(await find("executions?q=order-1&startDate=2030-01-01"))).toEqual([recent.id, old.id]);
    expect((await find(`events/${old.eventId}`)).variables.body).toEqual({ order: "order-1", paid: true });
  });

  it("finds an execution by the label that a task gave it, until it is pruned", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock, settings: { retention: 60_000 } });
    await served.deploy({
      labels: { stage: "new", team: "a" },
      tasks: [{ id: "mark", type: "core.execution.Labels", labels: { stage: "done" } }],
    });
    const { id } = await served.run();

    expect(idsOf(await served.api.ok("GET /executions?labels=stage:done&labels=team:a&q=done"))).toEqual([id]);
    expect(idsOf(await served.api.ok("GET /executions?labels=stage:new"))).toEqual([]);
    await expect
      .poll(() => Promise.resolve(clock.advance("PT1M")).then(() => served.query("SELECT * FROM execution_labels")))
      .toEqual([]);
  });

  it("keeps to a namespace of very many flows, whether it has few events or very many", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock });
    const { store: kept } = served.service;
    const inShop = Array.from({ length: 120 }, (_, index) => `shop${index % 2 ? ".eu" : ""}/flow${index}`);
    const gone = { source: "", hash: "", file: null, savedBy: null };
    const neighbours = ["shop-2/flow", "shopping/flow"];
    await kept.commitAll(
      [...inShop, ...neighbours].map((flow) => ({ kind: "changeFlow", flow, after: 0, content: gone })),
    );
    async function add(flow: string, count: number) {
      const refusal = { outcome: "EMPTY", reason: "It has no bytes." } as const;
      const events = Array.from({ length: count }, () => ({ id: newId(clock.now()), data: "{}", refusal }));
      await kept.commit({ kind: "admit", flow, revision: 1, triggerId: "hook", scope: "", events });
      return events.map(({ id }) => id).toReversed();
    }
    const find = (query = "") => served.api.ok(`GET /events?namespace=shop&size=2&${query}`);

    const [older] = await add("shop/flow98", 1);
    await add("shop-2/flow", 1);
    const [newer] = await add("shop.eu/flow1", 1);
    expect(idsOf(await find())).toEqual([newer, older]);
    await add("shopping/flow", 10_001);
    for (const query of ["", "outcome=EMPTY", "q=no bytes"]) {
      expect(await find(query), query).toMatchObject({ total: 2, results: [{ id: newer }, { id: older }] });
    }
    const [newest] = await add("shop/flow98", 10_000);
    await add("shopping/flow", 1);
    expect(await find()).toMatchObject({ totalCapped: true, results: [{ id: newest }, {}] });
  });

  it("counts exactly up to 10,000, says when there are more, and finds a rare row behind them all", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock });
    await served.deploy({ triggers: [webhook(), webhook({ id: "rare", key: "rare" })] });
    const rare = (await served.push("", { key: "rare" })).json();
    clock.advance(1);
    const add = (count: number) => {
      const refusal = { outcome: "EMPTY", reason: "It has no bytes." } as const;
      const events = Array.from({ length: count }, () => ({ id: newId(clock.now()), data: "{}", refusal }));
      return served.service.store.commit({
        kind: "admit",
        flow: "test/flow",
        revision: 1,
        triggerId: "hook",
        scope: "",
        events,
      });
    };

    await add(9999);
    expect(await served.api.ok("GET /events?size=1")).toMatchObject({ total: 10_000, totalCapped: false });
    await add(11_000);
    expect(await served.api.ok("GET /events?size=1")).toMatchObject({ total: 10_000, totalCapped: true });
    expect(await served.api.ok("GET /events?size=1&triggerId=hook")).toMatchObject({
      total: 10_000,
      totalCapped: true,
    });
    expect(await served.api.ok("GET /events?triggerId=rare")).toMatchObject({
      total: 1,
      results: [{ id: rare.eventId }],
    });
    const oldest = await served.query("SELECT id FROM events ORDER BY id LIMIT 20011");
    const ascending = (query: string) => served.api.ok(`GET /events?sort=receivedAt:asc&${query}`).then(idsOf);
    expect(await ascending("triggerId=hook&size=30&page=667")).toEqual(idsOf({ results: oldest.slice(19_981) }));
    expect(await ascending("q=no bytes&size=250")).toEqual(idsOf({ results: oldest.slice(1, 251) }));
  });
});

describe("a search", () => {
  async function startWithRuns() {
    const clock = manualClock();
    const served = await startServed({ clock });
    const flows = [
      { namespace: "shop", id: "orders", tasks: [failing()], triggers: [webhook()] },
      { namespace: "shop.eu", id: "lists", triggers: [webhook()] },
      { namespace: "shop", id: "audit" },
    ];
    await served.deploy(...flows);
    for (const { namespace, id } of flows) {
      await served.api.ok(`POST /executions/${namespace}/${id}?wait&labels=name:${id}&labels=team:a`);
      clock.advance("PT1H");
    }
    const names = async (path: string) =>
      (await served.api.ok(`GET ${path}`)).results.map(({ id, flowId = id }: Record<string, string>) => flowId).join();
    return Object.assign(served, { names });
  }

  it("takes Kestra's filters and sort orders", async () => {
    await using served = await startWithRuns();
    const expected = {
      "/executions/search?filters[namespace][EQUALS]=shop": "audit,orders",
      "/executions/search?filters[namespace][PREFIX]=shop&sort=state.startDate:asc": "orders,lists,audit",
      "/executions/search?filters[namespace][PREFIX]=shop&filters[flowId][EQUALS]=lists": "lists",
      "/executions/search?filters[state][IN]=FAILED,KILLED": "orders",
      "/executions/search?filters[labels][EQUALS][team]=a&filters[labels][EQUALS][name]=lists": "lists",
      "/executions/search?filters[timeRange][EQUALS]=PT2H": "audit,lists",
      [`/executions/search?filters[endDate][LESS_THAN_OR_EQUAL_TO]=${minute(0)}`]: "orders",
      "/flows/search?filters[q][EQUALS]=eu": "lists",
      "/flows/search?sort=id:desc&_=1": "orders,lists,audit",
      "/flows/search?sort=namespace:desc&sort=id:desc": "lists,orders,audit",
      "/triggers/search?sort=namespace:asc": "orders,lists",
    };

    for (const [path, names] of Object.entries(expected)) expect(await served.names(path), path).toBe(names);
    expect(await served.api.ok("POST /executions/replay/by-query?filters[state][EQUALS]=FAILED")).toMatchObject({
      count: 1,
    });
  });

  it("refuses what it would otherwise ignore, and says what it takes", async () => {
    await using served = await startWithRuns();
    const expected = {
      "GET /executions/search?states=FAILED": 'Did you mean "state"?',
      "GET /executions/search?filters[state][NOT_IN]=FAILED": "filters[state][IN]",
      "GET /executions/search?filters[or][0][state][EQUALS]=FAILED": "not supported",
      "GET /executions/search?state=FAILED&filters[state][IN]=KILLED": "filtered twice",
      "GET /executions/search?namespace=shop&namespace=shop.eu": "takes one value",
      "GET /executions/search?sort=state.duration:desc": "state.startDate:asc",
      "GET /executions/search?childFilter=MAIN": 'no field "childFilter"',
      "GET /flows/search?labels=team:a": 'no field "labels"',
      "GET /users?sort=name:desc": 'no field "sort"',
      "POST /executions/replay/by-query?namespace=shop&filters[flowId][EQUALS]=": "takes one value",
      "POST /executions/replay/by-query?exactNamespace=true": "has no filter",
    };

    for (const [request, words] of Object.entries(expected)) {
      const { status, body } = await served.api.ask(request);
      expect([status, body.message], request).toEqual([422, expect.stringContaining(words)]);
    }
  });

  it("says how far back a bulk change looked for text", async () => {
    await using served = await startWithRuns();

    expect(await served.api.ok("POST /executions/replay/by-query?q=lists&dryRun")).toMatchObject({
      matched: 1,
      since: "2029-12-25T11:30:00.000Z",
    });
  });
});
