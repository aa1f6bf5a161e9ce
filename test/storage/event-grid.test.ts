import { AzureKeyCredential, EventGridPublisherClient } from "@azure/eventgrid";
import { describe, expect, it } from "vitest";
import { advancedFilter, passes } from "../../src/triggers/event-grid/advanced-filters.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { task } from "./support/watching.ts";

const PATH = "/executions/webhook/test/flow/key";

async function subscribed(keys = {}) {
  const { plugin, values } = probe();
  const tripline = await startServed({ plugins: [plugin] });
  const trigger = { id: "grid", type: "azure.eventgrid.Trigger", key: "key", ...keys };
  await tripline.deploy({
    triggers: [trigger],
    tasks: [task("{{ trigger.event.data ?? trigger.event.data_base64 }}")],
  });
  const url = `${tripline.api.url}/api/v1${PATH}`;
  return Object.assign(tripline, {
    publisher: (schema: string) =>
      new EventGridPublisherClient(url, schema, new AzureKeyCredential("unused"), { allowInsecureConnection: true }),
    post: (asking: object) => tripline.api.ask(`POST ${PATH}`, { token: null, ...asking }),
    runs: () => tripline.idle().then(() => values().sort()),
    outcomes: async () => (await tripline.events()).map(({ outcome }) => outcome),
  });
}

const order = (id: string, keys = {}) => ({
  id,
  eventType: "Shop.Order",
  subject: "/orders/1",
  dataVersion: "1",
  data: id,
  ...keys,
});
const cloudEvent = (id: string, keys = {}) => ({
  specversion: "1.0",
  id,
  source: "/shop",
  type: "Shop.Order",
  data: id,
  ...keys,
});

describe("an Event Grid trigger", () => {
  it("runs each event that the publisher client sends once, in either schema", async () => {
    await using grid = await subscribed();
    await grid.publisher("EventGrid").send([order("a", { data: { n: 1 } }), order("b", { data: { n: 2 } })]);
    await grid.publisher("EventGrid").send([order("a", { data: { n: 1 } })]);
    await grid
      .publisher("CloudEvent")
      .send(["/shop", "/shop", "/other"].map((source) => cloudEvent("c", { source, data: { n: 3 } })));

    expect(await grid.runs()).toEqual(['{"n":1}', '{"n":2}', '{"n":3}', '{"n":3}']);
  });

  it("takes a structured CloudEvent, also after a byte order mark, and keeps long integers exact", async () => {
    await using grid = await subscribed();
    const body = `\ufeff${JSON.stringify(cloudEvent("a", { data: 0 })).replace(":0", ":9007199254740993")}`;
    await grid.post({ body, headers: { "content-type": "Application/CloudEvents+json" } });

    expect(await grid.runs()).toEqual(["9007199254740993"]);
  });

  it.each([
    ["application/json", '{"n": 1}', '{"n":1}'],
    ["text/plain", "[ 1 ]", "[ 1 ]"],
    ["application/octet-stream", Buffer.from([0xff, 0]), "/wA="],
  ])("takes a binary CloudEvent of type %s", async (contentType, body, data) => {
    await using grid = await subscribed();
    const attributes = {
      "ce-specversion": "1.0",
      "ce-id": "1",
      "ce-source": "/shop",
      "ce-type": "T",
      "ce-subject": '"a+%C3%A9"',
    };
    await grid.post({ body, headers: { ...attributes, "content-type": contentType } });

    expect(await grid.runs()).toEqual([data]);
    expect(await grid.events()).toMatchObject([{ subject: "a+é" }]);
  });

  it("answers both handshakes without starting anything", async () => {
    await using grid = await subscribed({ eventTypes: ["Shop.Order"] });
    const eventType = "Microsoft.EventGrid.SubscriptionValidationEvent";
    const validation = await grid.post({ json: [order("1", { eventType, data: { validationCode: "abc" } })] });
    const headers = { "WebHook-Request-Origin": "eventgrid.azure.net", "WebHook-Request-Rate": "120" };
    const consent = await grid.api.ask(`OPTIONS ${PATH}`, { token: null, headers });

    expect(validation).toMatchObject({ status: 200, body: { validationResponse: "abc" } });
    expect(Object.fromEntries(consent.headers)).toMatchObject({
      "webhook-allowed-origin": "eventgrid.azure.net",
      "webhook-allowed-rate": "*",
    });
    expect(await grid.events()).toEqual([]);
  });

  it("keeps a bad event as invalid and runs the rest of its delivery", async () => {
    await using grid = await subscribed();

    expect(await grid.post({ json: [order("a"), null, { id: "no type" }, order("b")] })).toMatchObject({ status: 200 });
    expect(await grid.outcomes()).toEqual(["STARTED", "INVALID", "INVALID", "STARTED"]);
  });

  it("takes the type All for any type", async () => {
    await using grid = await subscribed({ eventTypes: ["All"] });
    await grid.post({ json: [order("a")] });

    expect(await grid.runs()).toEqual(["a"]);
  });

  it("filters by type, subject and data, ignoring letter case, and says which filter it was", async () => {
    const advancedFilters = [{ key: "data", operatorType: "StringNotIn", values: ["Test"] }];
    await using grid = await subscribed({
      eventTypes: ["shop.order"],
      subjectBeginsWith: "/ORDERS/",
      subjectEndsWith: "1",
      advancedFilters,
    });
    const others = [{ eventType: "Shop.Refund" }, { subject: "/carts/1" }, { subject: "/orders/2" }, { data: "test" }];
    await grid.post({ json: [order("a"), ...others.map((keys, index) => order(String(index), keys))] });

    expect(await grid.runs()).toEqual(["a"]);
    expect((await grid.events()).map(({ reason }) => reason)).toEqual([
      null,
      ...["eventTypes", "begin with", "end with", "StringNotIn"].map((word) => expect.stringContaining(word)),
    ]);
  });
});

describe("an advanced filter", () => {
  const holds = (event: object, filter: object, arrays = false) => passes(event, advancedFilter.parse(filter), arrays);

  it.each([
    ["NumberIn", [1, 5], 5, 2, false],
    ["NumberNotIn", [1, 5], 2, 5, true],
    ["NumberLessThan", [5], 4, 5, false],
    ["NumberLessThanOrEquals", [5], 5, 6, false],
    ["NumberGreaterThan", [9007199254740992n], 9007199254740993n, 9007199254740992n, false],
    ["NumberGreaterThanOrEquals", [5], 5, 4.5, false],
    [
      "NumberInRange",
      [
        [1, 2],
        [5, 9],
      ],
      9,
      3,
      false,
    ],
    [
      "NumberNotInRange",
      [
        [1, 2],
        [5, 9],
      ],
      3,
      5,
      true,
    ],
    ["BoolEquals", [false], false, true, false],
    ["StringIn", ["eu", "us"], "EU", "europe", false],
    ["StringNotIn", ["eu", "us"], "europe", "US", true],
    ["StringContains", ["rop"], "EUROPE", "asia", false],
    ["StringNotContains", ["rop"], "asia", "europe", false],
    ["StringBeginsWith", ["eu"], "Europe", "adieu", false],
    ["StringNotBeginsWith", ["eu"], "adieu", "europe", false],
    ["StringEndsWith", ["eu"], "adieU", "europe", false],
    ["StringNotEndsWith", ["eu"], "europe", "adieu", false],
    ["IsNullOrUndefined", [], null, 0, true],
    ["IsNotNull", [], false, null, false],
  ])(
    "%s tells a field that passes from one that does not, and from a missing one",
    (operatorType, values, passing, failing, missing) => {
      const results = [passing, failing, undefined].map((field) =>
        holds({ data: { field } }, { key: "Data.Field", operatorType, values }),
      );

      expect(results).toEqual([true, false, missing]);
    },
  );

  it("looks into an array only when asked to, and then a negative operator fails on any match", () => {
    const event = { data: { tags: [1, "red", "blue"] } };
    const filter = (operatorType: string) => ({ key: "data.tags", operatorType, value: "red" });

    expect([holds(event, filter("StringIn")), holds(event, filter("StringIn"), true)]).toEqual([false, true]);
    expect(holds(event, filter("StringNotIn"), true)).toBe(false);
  });

  it("knows Event Grid's names for a CloudEvent's attributes, and reads a numeric one as text", () => {
    const event = cloudEvent("a", { priority: 51 });

    expect(holds(event, { key: "eventtype", operatorType: "StringIn", value: "shop.order" })).toBe(true);
    expect(holds(event, { key: "priority", operatorType: "StringBeginsWith", value: "5" })).toBe(true);
  });
});
