import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { serviceWith } from "../support/one-task.ts";
import { answer, startFactory } from "./stand-in.ts";

const NAMES = { subscriptionId: "sub", resourceGroupName: "data", factoryName: "shop" };
const BASE = "/subscriptions/sub/resourceGroups/data/providers/Microsoft.DataFactory/factories/shop";

async function setUp(status: string, keys: object = NAMES) {
  const factory = await startFactory(status);
  const clock = manualClock();
  const task = { type: "azure.datafactory.CreateRun", pipelineName: "load orders", ...factory.connection, ...keys };
  const running = await serviceWith(task, { clock });
  const pass = async (time: string) => {
    await running.service.idle();
    clock.advance(time);
  };
  const asked = (count: number) => expect.poll(() => factory.requests.length).toBe(count);
  return { factory, pass, asked, ...running };
}

describe("azure.datafactory.CreateRun", () => {
  it("sends typed parameters as the bare body, and gives the run's result", async () => {
    const parameters = { count: "{{ trigger.body.count }}", note: "{{ trigger.body.note }}", tags: ["a"] };
    const { factory, run } = await setUp("Succeeded", { ...NAMES, parameters });

    const execution = await run({ count: 3, note: '"{{ x }}' });

    expect(execution).toMatchObject({ state: "SUCCESS", out: { runId: "run-1", status: "Succeeded" } });
    expect(factory.requests).toMatchObject([
      {
        method: "POST",
        url: `${BASE}/pipelines/load%20orders/createRun?api-version=2018-06-01`,
        headers: { authorization: "Bearer the-token" },
        body: JSON.stringify({ count: 3, note: '"{{ x }}', tags: ["a"] }),
      },
      { method: "GET", url: `${BASE}/pipelineruns/run-1?api-version=2018-06-01` },
    ]);
  });

  it("starts a Synapse workspace's pipeline, and need not wait", async () => {
    const { factory, run } = await setUp("InProgress", { workspaceName: "lake", wait: false });

    expect(await run()).toMatchObject({ state: "SUCCESS", out: { runId: "run-1" } });
    expect(factory.requests).toMatchObject([{ url: "/pipelines/load%20orders/createRun?api-version=2020-12-01" }]);
  });

  it("fails with the pipeline's own message", async () => {
    const { run } = await setUp("Failed");

    expect(await run()).toMatchObject({
      state: "FAILED",
      out: { runId: "run-1", status: "Failed" },
      error: expect.stringContaining("The copy found no table."),
    });
  });

  it("goes on waiting for the same run through a restart and an outage", async () => {
    const { factory, service, begin, finished, pass, asked } = await setUp("InProgress");
    const id = await begin();
    await asked(2);
    await service.idle();
    await service.restart();

    factory.interfere = (response) => response.writeHead(502).end("<html>");
    await pass("PT15S");
    await asked(3);
    Object.assign(factory, { status: "Succeeded", interfere: () => false });
    await pass("PT15S");

    expect(await finished(id)).toMatchObject({ state: "SUCCESS", out: { runId: "run-1" } });
    expect(factory.starts).toHaveLength(1);
  });

  it("says that a run may have started when it is resumed between the call and the answer", async () => {
    const { factory, service, begin, finished, asked } = await setUp("Succeeded");
    factory.interfere = () => true;
    const id = await begin();
    await asked(1);

    await service.restart();

    expect(await finished(id)).toMatchObject({
      state: "FAILED",
      error: expect.stringContaining("may have started: the service stopped"),
    });
    expect(factory.starts).toHaveLength(1);
  });

  it.each([
    [500, "may have started"],
    [404, "refused to run"],
  ])("does not call again after a %i, and says that it %s", async (code, words) => {
    const { factory, run } = await setUp("Succeeded");
    factory.interfere = (response) => answer(response, code, { error: { message: "No such luck." } }) ?? true;

    expect((await run()).error).toMatch(new RegExp(`${words}.*No such luck`));
    expect(factory.starts).toHaveLength(1);
  });

  it("calls again later when Azure is limiting calls", async () => {
    const { factory, begin, finished, pass, asked } = await setUp("Succeeded");
    factory.interfere = (response) => factory.requests.length === 1 && response.writeHead(429).end();
    const id = await begin();
    await asked(1);

    await pass("PT1M");

    expect(await finished(id)).toMatchObject({ state: "SUCCESS", out: { runId: "run-2" } });
  });

  it("cancels the run and its child runs when its timeout passes", async () => {
    const { factory, begin, finished, pass, asked } = await setUp("InProgress", { ...NAMES, timeout: "PT10S" });
    const id = await begin();
    await asked(2);

    await pass("PT10S");

    expect((await finished(id)).error).toContain("timeout");
    expect(factory.requests.at(-1)).toMatchObject({
      method: "POST",
      url: expect.stringContaining("/run-1/cancel?isRecursive=true&api-version="),
    });
  });

  it("cancels the run when its execution is killed", async () => {
    const { service, factory, begin, finished, asked } = await setUp("InProgress");
    const id = await begin();
    await asked(2);
    await service.idle();

    await service.kill(id);

    expect(await finished(id)).toMatchObject({
      state: "KILLED",
      messages: expect.arrayContaining(["Cancelled run run-1."]),
    });
    expect(factory.requests.filter(({ url }) => url.includes("/run-1/cancel"))).toHaveLength(1);
  });

  it("gives up on a run that it cannot read for an hour", async () => {
    const { factory, begin, finished, pass, asked } = await setUp("InProgress");
    factory.interfere = (response, { method }) => method === "GET" && response.writeHead(403).end();
    const id = await begin();
    await asked(2);

    await pass("PT1H");

    expect((await finished(id)).error).toContain("may still be going");
  });
});
