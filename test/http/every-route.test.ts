import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { ROLES, type Role } from "../../src/model/roles.ts";
import { operations } from "../../src/operations/index.ts";
import { failing, HOOK, tokenFor, webhook, yamlOf } from "../operations/support.ts";
import { manualClock } from "../support/clock.ts";
import { startServed, type TestApi } from "../support/http.ts";
import { readJson } from "../support/json.ts";
import { stores } from "../support/service.ts";
import type { TestStore } from "../support/stores.ts";

interface Route {
  method: string;
  path: string;
  name: string;
  role: Role;
  query: string[];
  json: string[];
}

async function routesOf(api: TestApi): Promise<Route[]> {
  const { paths } = await api.ok("GET //openapi.json", { token: null });
  return Object.entries<any>(paths)
    .flatMap(([path, methods]) =>
      Object.entries<any>(methods).map(([method, described]) => ({
        method: method.toUpperCase(),
        path: path.replace("/api/v1", ""),
        name: described.operationId,
        role: described["x-role"],
        query: described.parameters.filter((each: any) => each.in === "query").map((each: any) => each.name),
        json: Object.keys(described.requestBody?.content["application/json"]?.schema.properties ?? {}),
      })),
    )
    .filter(({ name }) => !name.startsWith("webhook."));
}

/** A service with one of everything, and for each parameter of a path a value that exists. */
async function startFurnished(store?: TestStore) {
  const served = await startServed({ store, clock: manualClock() });
  const window = { id: "hourly", type: "core.trigger.TumblingWindow", size: "PT1H", startTime: "2030-01-01T07:00:00Z" };
  await served.deploy({ triggers: [webhook(), window], tasks: [failing()] });
  const { id, eventId } = await served.api.ok(`POST ${HOOK}`);
  await served.finished(id);
  const existing = (path: string, name: string): string =>
    ({ namespace: "test", flowId: "flow", triggerId: "hourly", id: path.startsWith("/events") ? eventId : id })[name] ??
    "some";
  const fill = (path: string, value = (name: string) => existing(path, name)) =>
    path.replace(/\{(\w+)\}/g, (_match, name) => value(name));
  return Object.assign(served, { existing, fill });
}

/** Reads no more than the status of a stream. */
async function answerTo(api: TestApi, method: string, path: string, asking: object = {}) {
  const response = await api.fetch(path, { method, ...asking });
  if (response.status >= 400) return { status: response.status, body: readJson(await response.text()) };
  await response.body?.cancel();
  return { status: response.status };
}

describe("every route in the OpenAPI document", () => {
  it("is open to strangers only for signing in", async () => {
    await using served = await startFurnished();
    const open: string[] = [];

    for (const { method, path, name } of await routesOf(served.api)) {
      for (const [base, token] of [
        ["", null],
        ["/main", null],
        ["", "wrong"],
      ] as const) {
        const { body } = await answerTo(served.api, method, base + served.fill(path), { token });
        if (body?.code !== "access.unauthorized") open.push(name);
      }
    }

    expect(new Set(open)).toEqual(new Set(["session.signIn", "session.setUp"]));
    expect((await served.api.ask("GET /no/such/route", { token: null })).status).toBe(401);
  });

  it.each(ROLES)("lets the role %s do what it says, and no more", async (role) => {
    await using served = await startFurnished();
    const token = await tokenFor(served.api, role);

    for (const route of await routesOf(served.api)) {
      const { status, body } = await answerTo(served.api, route.method, served.fill(route.path), { token });
      const isAllowed = ROLES.indexOf(role) >= ROLES.indexOf(route.role);
      expect(status === 403, `${route.name} was answered ${status}`).toBe(!isAllowed);
      expect(body?.code ?? "", route.name).not.toMatch(/^(internal|route.not-found|access.unauthorized)$/);
    }
  });

  it("keeps changes from viewers, and flows and people from operators", async () => {
    await using served = await startServed();
    const routes = await routesOf(served.api);
    const names = (keep: (route: Route) => boolean) => routes.filter(keep).map(({ name }) => name);

    expect(names(({ method, role }) => method !== "GET" && role === "viewer").sort()).toEqual([
      "flows.validate",
      "session.changePassword",
      "session.signOut",
    ]);
    expect(
      names(({ name, role }) => /^(flows\.(create|update|delete)|users|tokens|audit)/.test(name) && role !== "admin"),
    ).toEqual([]);
  });

  it("answers in the shape that it declares", async () => {
    await using served = await startFurnished();
    await served.api.ok("POST /flows", { body: yamlOf() });
    const checked: string[] = [];

    for (const { name, route, output, answer } of operations) {
      if (!route.startsWith("GET") || answer) continue;
      const { status, text } = await served.api.ask(served.fill(route.slice(4)).replace(/^/, "GET "));
      if (status !== 200) continue;
      const body = JSON.parse(text);
      expect(z.parse(output, body), name).toEqual(body);
      checked.push(name);
    }

    expect(checked.length).toBeGreaterThan(18);
  });

  it("has a name of its own, and no reference that leads nowhere", async () => {
    await using served = await startServed();
    const { text, body } = await served.api.ask("GET //openapi.json");
    const names = (await routesOf(served.api)).map(({ name }) => name);
    const references = new Set(Array.from(text.matchAll(/"\$ref":"([^"]*)"/g), ([, target]) => target));

    expect(new Set(names).size).toBe(names.length);
    expect(names).toEqual(expect.arrayContaining(operations.map(({ name }) => name)));
    expect(references).toEqual(
      new Set(Object.keys(body.components.schemas).map((name) => `#/components/schemas/${name}`)),
    );
  });
});

const AWKWARD = [
  "",
  " ",
  "\0",
  "%",
  "'",
  "a:b",
  "__proto__",
  "constructor",
  "-1",
  "0",
  "1",
  "1.5",
  "1e400",
  "9007199254740991",
  "2147483648",
  "true",
  "null",
  "0000-01-01",
  "9999-12-31",
  "2030-01-01",
  "2030-02-30",
  "kestra:///x",
  "FAILED",
  "x".repeat(3000),
  "é".repeat(900),
  "0".repeat(21),
];
const text = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...AWKWARD) }, fc.string({ unit: "binary" }));
const value = fc.oneof(
  text,
  fc.constantFrom(0, -1, 1, 2 ** 53, 1e300, true, null, "\ud800"),
  fc.jsonValue({ maxDepth: 2 }),
  fc.array(text, { maxLength: 2 }),
);
const someOf = <T>(names: string[], arbitrary: fc.Arbitrary<T>) =>
  fc.dictionary(fc.constantFrom(...names, "other"), arbitrary, { maxKeys: 3 });
const rubbish = fc.oneof(
  fc.uint8Array(),
  fc.constantFrom("{", "[]", "null", "[".repeat(5000), "a: &a [*a]", "id: [", '{"__proto__":{"x":1}}', "--b\r\nbroken"),
);

describe.each(stores)("generated bad requests on $name", (store) => {
  it("get a cause, and never a 500", { timeout: 240_000 }, async () => {
    await using served = await startFurnished(store);

    for (const { method, path, query, json } of await routesOf(served.api)) {
      const request = fc.record({
        spoiled: fc.option(fc.tuple(fc.constantFrom("namespace", "flowId", "triggerId", "id", "name", "key"), text), {
          freq: 2,
        }),
        query: someOf(query, text).map(({ other: _other, ...known }) => known),
        body: fc.oneof({ weight: 3, arbitrary: someOf(json, value).map((given) => JSON.stringify(given)) }, rubbish),
        type: fc.constantFrom(
          "application/json",
          "multipart/form-data; boundary=b",
          "multipart/form-data",
          "application/x-www-form-urlencoded",
        ),
      });
      const property = fc.property(request, async ({ spoiled, query, body, type }) => {
        const filled = served.fill(path, (name) =>
          encodeURIComponent(spoiled?.[0] === name ? spoiled[1] || "-" : served.existing(path, name)),
        );
        const asking = method === "GET" ? {} : { body, headers: { "content-type": type } };
        const answer = await answerTo(served.api, method, `${filled}?${new URLSearchParams(query)}`, asking);
        expect(answer.status, `${method} ${path}`).toBeLessThan(500);
        if (answer.body) expect(answer.body.message).toMatch(/\w+ /);
      });
      await fc.assert(property, { numRuns: Number(process.env.TRIPLINE_TEST_RUNS ?? 25), endOnFailure: true });
    }
    expect(served.complaints.filter((complaint) => "err" in complaint)).toEqual([]);
  });
});
