import { describe, expect, it } from "vitest";
import { tokenFor, yamlOf } from "../operations/support.ts";
import { manualClock } from "../support/clock.ts";
import { serveHttp, startServed, type TestApi } from "../support/http.ts";
import { startService, stores } from "../support/service.ts";

const password = "correct horse battery";

const addUser = (api: TestApi, name: string, role = "admin") =>
  api.ok("POST /users", { json: { name, password, role } });
const signIn = (api: TestApi, json: object) => api.ask("POST /session", { json, token: null });

/** What a browser on our own page would send. */
async function browserOf(api: TestApi, name: string) {
  const cookie = (await signIn(api, { name, password })).headers.get("set-cookie")?.split(";")[0] ?? "";
  return { token: null, headers: { cookie, "sec-fetch-site": "same-origin" } };
}

describe.each(stores)("people on $name", (store) => {
  it("makes one administrator from the setup link, and none for a stranger", async () => {
    await using served = await startServed({ store });
    const { api } = served;
    const code = (await api.access.setupLink(api.url))?.split("#")[1];
    const setUp = (code: unknown, name: string) =>
      api.ask("POST /setup", { json: { code, name, password }, token: null });

    expect((await setUp("tl_guess", "stranger")).status).toBe(401);
    expect((await api.ask("GET /me", { token: code })).status).toBe(401);
    const replies = await Promise.all([setUp(code, "ada"), setUp(code, "bob")]);

    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401]);
    expect((await api.ok("GET /users")).results).toMatchObject([{ role: "admin" }]);
    expect(await api.access.setupLink(api.url)).toBeUndefined();
  });

  it("signs in by a name in any letter case, and out again", async () => {
    await using served = await startServed({ store });
    await addUser(served.api, "Ada", "operator");
    const browser = await browserOf(served.api, " ADA ");

    expect(await served.api.ok("GET /me", browser)).toEqual({ name: "ada", role: "operator" });
    await served.api.ok("DELETE /session", browser);
    expect((await served.api.ask("GET /me", browser)).status).toBe(401);
  });

  it("applies a new role at once, and ends sessions with a new password or a removal", async () => {
    await using served = await startServed({ store });
    const { api } = served;
    await Promise.all([addUser(api, "ada"), addUser(api, "bob"), addUser(api, "cy")]);
    const [bob, cy] = [await browserOf(api, "bob"), await browserOf(api, "cy")];

    await api.ok("PUT /users/bob", { json: { role: "viewer" } });
    expect((await api.ask("GET /users", bob)).status).toBe(403);
    await api.ok("PUT /users/bob", { json: { password: "another long password" } });
    await api.ok("DELETE /users/cy");
    await addUser(api, "cy");

    expect([(await api.ask("GET /me", bob)).status, (await api.ask("GET /me", cy)).status]).toEqual([401, 401]);
  });

  it("keeps the last administrator, even when two are removed at once", async () => {
    await using served = await startServed({ store });
    await Promise.all([addUser(served.api, "ada"), addUser(served.api, "bob")]);

    const replies = await Promise.all([
      served.api.ask("DELETE /users/ada"),
      served.api.ask("PUT /users/bob", { json: { role: "viewer" } }),
    ]);

    expect(replies.map(({ status }) => status).sort()).toEqual([204, 409]);
  });

  it("takes a set token that is not ASCII, sent in UTF-8 as curl sends it", async () => {
    await using service = await startService({ store });
    await using api = await serveHttp(service, "clé-鍵");
    const token = Buffer.from("clé-鍵").toString("latin1");

    expect((await api.ask("GET /me", { token })).status).toBe(200);
  });

  it("takes a token as Bearer or as a Basic password, until it is revoked or expires", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock });
    const { api } = served;
    const lasting = await tokenFor(api, "operator");
    const { token: brief } = await api.ok("POST /tokens", { json: { name: "brief", role: "viewer", days: 1 } });
    const basic = { token: null, headers: { authorization: `Basic ${btoa(`anyone:${lasting}`)}` } };

    expect(await api.ok("GET /me", basic)).toEqual({ name: "token:operator", role: "operator" });
    expect((await api.ask("GET /me", { token: brief })).status).toBe(200);
    expect((await api.ask("POST /tokens", { json: { name: "brief", role: "admin" } })).status).toBe(409);
    await api.ok("DELETE /tokens/operator");
    clock.advance("P1D");

    expect([(await api.ask("GET /me", basic)).status, (await api.ask("GET /me", { token: brief })).status]).toEqual([
      401, 401,
    ]);
  });

  it("stores no password, token or session as it is", async () => {
    await using served = await startServed({ store });
    await Promise.all([addUser(served.api, "ada"), addUser(served.api, "bob")]);
    const secrets = [
      password,
      await tokenFor(served.api, "admin"),
      (await browserOf(served.api, "ada")).headers.cookie.split("=")[1],
    ];

    const [users, ...others] = await Promise.all(
      ["users", "credentials", "audit"].map((table) => served.query(`SELECT * FROM ${table}`)),
    );

    for (const secret of secrets) expect(JSON.stringify([users, others])).not.toContain(secret);
    expect(new Set(users?.map(({ passwordHash }) => passwordHash)).size).toBe(2);
  });

  it("records who made each change and started each run", async () => {
    await using served = await startServed({ store });
    const { api } = served;
    await addUser(api, "ada");
    const ada = await browserOf(api, "ada");

    await api.ok("POST /flows", { ...ada, body: yamlOf() });
    const execution = await api.ok("POST /executions/test/made", ada);
    await api.ok("POST /flows/validate", { ...ada, body: yamlOf() });
    await api.ask("DELETE /flows/test/missing", ada);
    await api.ok("DELETE /flows/test/made", ada);

    expect(execution.startedBy).toBe("ada");
    expect(await api.ok("GET /flows/test/made/revisions")).toMatchObject([{ savedBy: "ada" }]);
    expect((await api.ok("GET /audit")).results).toMatchObject([
      { caller: "ada", operation: "flows.delete", subject: "/flows/test/made" },
      { caller: "ada", operation: "flows.create", subject: "test/made" },
      { caller: "service token", operation: "users.add", subject: "ada as admin" },
    ]);
  });
});

describe("signing in", () => {
  it("sets a cookie that scripts and other sites cannot use, for two weeks", async () => {
    const clock = manualClock();
    await using served = await startServed({ clock, settings: { publicUrl: "https://tripline.example" } });
    await addUser(served.api, "ada");

    const { headers } = await signIn(served.api, { name: "ada", password });
    const browser = await browserOf(served.api, "ada");
    clock.advance("P15D");

    expect(headers.get("set-cookie")?.split("; ")).toEqual(
      expect.arrayContaining(["HttpOnly", "Secure", "SameSite=Strict"]),
    );
    expect((await served.api.ask("GET /me", browser)).status).toBe(401);
  });

  it("refuses a change that does not show that it comes from our own page", async () => {
    await using served = await startServed();
    const { api } = served;
    await served.deploy({});
    await addUser(api, "ada");
    const { cookie } = (await browserOf(api, "ada")).headers;
    const run = async (headers: object) =>
      (await api.ask("POST /executions/test/flow", { token: null, headers: { cookie, ...headers } })).status;

    const foreign = [
      {},
      { "sec-fetch-site": "cross-site" },
      { "sec-fetch-site": "same-site" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ];
    for (const headers of foreign) expect(await run(headers)).toBe(403);
    expect(await served.executions()).toEqual([]);
    expect(await run({ origin: api.url })).toBe(200);
    const forged = await api.ask("POST /session", {
      json: { name: "ada", password },
      token: null,
      headers: { "sec-fetch-site": "cross-site" },
    });
    expect(forged.status).toBe(403);
  });

  it("allows five guesses a minute, also when they come at once", async () => {
    const clock = manualClock();
    await using served = await startServed({ clock });
    await addUser(served.api, "ada");

    const guesses = await Promise.all(
      Array.from({ length: 8 }, (_, index) => signIn(served.api, { name: "ada", password: `guess ${index}` })),
    );
    const right = await signIn(served.api, { name: "ada", password });
    clock.advance("PT1M");

    expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
    expect([right.status, right.headers.get("retry-after")]).toEqual([429, "60"]);
    expect((await signIn(served.api, { name: "ada", password })).status).toBe(200);
  });

  it("does not tell a wrong name from a wrong password", async () => {
    await using served = await startServed();
    await addUser(served.api, "ada");

    const [name, guess] = await Promise.all([
      signIn(served.api, { name: "nobody", password }),
      signIn(served.api, { name: "ada", password: "wrong" }),
    ]);

    expect([name.status, name.text]).toEqual([401, guess.text]);
  });

  it("lets people change their own password, which ends only their other sessions", async () => {
    await using served = await startServed();
    const { api } = served;
    await addUser(api, "ada", "viewer");
    const [here, there] = [await browserOf(api, "ada"), await browserOf(api, "ada")];
    const change = (current: string) =>
      api.ask("PUT /me/password", { ...here, json: { current, password: "a new long password" } });

    expect([(await change("wrong")).status, (await change(password)).status]).toEqual([422, 204]);
    expect([(await api.ask("GET /me", here)).status, (await api.ask("GET /me", there)).status]).toEqual([200, 401]);
  });
});
