import { describe, expect, it } from "vitest";
import { startServed } from "../support/http.ts";
import { stores } from "../support/service.ts";
import { returning, yamlOf } from "./support.ts";

describe.each(stores)("flows through the API on $name", (store) => {
  it("are created, revised, run and removed, and keep their revisions", async () => {
    await using served = await startServed({ store });
    const { api } = served;

    expect(await api.ok("POST /flows", { body: yamlOf() })).toMatchObject({
      id: "made",
      revision: 1,
      tasks: [{ id: "say", type: "core.debug.Return" }],
    });
    expect((await api.ask("POST /flows", { body: yamlOf() })).status).toBe(409);
    await api.ok("PUT /flows/test/made", { body: yamlOf({ description: "Revised" }) });
    const { id } = await api.ok("POST /executions/test/made?wait");
    expect(await api.ok("GET /flows/search?q=revised")).toMatchObject({
      total: 1,
      results: [{ revision: 2, lastExecution: { id, state: "SUCCESS" } }],
    });
    await api.ok("DELETE /flows/test/made");

    expect((await api.ask("GET /flows/test/made")).status).toBe(404);
    expect((await api.ok("GET /flows/test/made?revision=1")).source).toBe(yamlOf());
    expect(await api.ok("GET /flows/test/made/revisions")).toMatchObject([{ revision: 1 }, { revision: 2 }]);
  });

  it("keep both of two saves that name no revision, whatever `revision` their YAML holds", async () => {
    await using served = await startServed({ store });
    await served.api.ok("POST /flows", { body: yamlOf() });
    const sources = ["one", "two"].map((description) => yamlOf({ description, revision: 1 }));

    const saved = await Promise.all(sources.map((body) => served.api.ok("PUT /flows/test/made", { body })));

    expect(saved.map(({ revision }) => revision).sort()).toEqual([2, 3]);
    for (const [index, { revision }] of saved.entries()) {
      expect((await served.api.ok(`GET /flows/test/made?revision=${revision}`)).source).toBe(sources[index]);
    }
  });

  it("let only one of two people save from the same revision", async () => {
    await using served = await startServed({ store });
    await served.api.ok("POST /flows", { body: yamlOf() });

    const replies = await Promise.all(
      ["one", "two"].map((description) =>
        served.api.ask("PUT /flows/test/made?expectedRevision=1", { body: yamlOf({ description }) }),
      ),
    );

    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect((await served.api.ok("GET /flows/test/made")).source).toBe(
      replies.find(({ status }) => status === 200)?.body.source,
    );
  });
});

describe("flows", () => {
  it("that belong to a file say so, cannot be changed, and show what broke the file", async () => {
    await using served = await startServed();
    await served.deploy({});
    await served.write("flow.yaml", yamlOf({ id: "flow", tasks: [{ id: "a", type: "core.log.Lug" }] }));

    expect(await served.api.ok("GET /flows/test/flow")).toMatchObject({
      revision: 1,
      file: expect.stringMatching(/flow.yaml$/),
      problems: [{ severity: "error" }],
    });
    expect((await served.api.ask("PUT /flows/test/flow", { body: yamlOf({ id: "flow" }) })).body.code).toBe(
      "flow.owned-by-file",
    );
    expect((await served.api.ok("GET /flows/problems")).results).toMatchObject([{ flow: "test/flow" }]);
  });

  it("are refused with each problem's line, also when several are checked at once", async () => {
    await using served = await startServed();
    const bad = yamlOf({ tasks: [{ ...returning("x"), formt: "x" }] });

    const refused = await served.api.ask("POST /flows", { body: bad });
    const results = await served.api.ok("POST /flows/validate", {
      body: `\uFEFF# Two flows\n---\n${yamlOf()}---\n${bad}`.replaceAll("\n", "\r\n"),
    });

    expect(refused).toMatchObject({ status: 422, body: { problems: [{ at: { line: 7 } }] } });
    expect(results).toMatchObject([
      { flow: "made", problems: [], outline: { tasks: [{ id: "say" }] } },
      { constraints: expect.stringContaining("formt"), problems: [{ at: { line: 16 } }] },
    ]);
  });

  it("from the gallery can be saved as they are", async () => {
    await using served = await startServed();

    const { results } = await served.api.ok("GET /flows/gallery");
    const hello = results.find(({ path }: any) => path === "starter/hello.yaml");

    expect(await served.api.ok("POST /flows", { body: hello.source })).toMatchObject({ id: hello.id, problems: [] });
  });
});

describe("a form for a run", () => {
  it("is told which inputs apply so far and their choices, with secrets masked", async () => {
    await using served = await startServed({ env: { TRIPLINE_SECRET_DEPOT: "the hidden depot" } });
    const byPost = { inputs: ["how"], condition: "{{ inputs.how == 'post' }}" };
    await served.deploy({
      inputs: [
        { id: "how", type: "SELECT", values: ["post", "pickup"] },
        { id: "label", type: "FILE", dependsOn: byPost },
        {
          id: "depot",
          type: "SELECT",
          expression: "{{ ['Porto', secret('DEPOT')] }}",
          dependsOn: { inputs: ["label"] },
        },
      ],
    });
    const asked = async (json: object) => (await served.api.ok("POST /flows/test/flow/inputs", { json })).results;
    const how = { id: "how", values: ["post", "pickup"] };

    expect(await asked({})).toEqual([how]);
    expect(await asked({ how: "pickup", label: "label.pdf" })).toEqual([how]);
    expect(await asked({ how: "post" })).toEqual([how, { id: "label" }]);
    expect((await asked({ how: "post", label: "label.pdf" }))[2]).toEqual({ id: "depot", values: ["Porto", "******"] });
    expect(await served.executions()).toEqual([]);
  });
});
