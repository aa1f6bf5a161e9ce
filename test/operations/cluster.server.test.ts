import { describe, expect, it } from "vitest";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { lacks } from "../support/servers/lacks.ts";
import { postgres } from "../support/stores.ts";
import { eventsOf, logging, probing, tokenFor, yamlOf } from "./support.ts";

describe.skipIf(await lacks("postgres"))("any node of a cluster", () => {
  it("knows at once of a flow, a run and a token from another, and counts for all", async () => {
    const { plugin, calls } = probe();
    const options = { settings: await postgres.create(), plugins: [plugin] };
    await using first = await startServed(options);
    await using second = await startServed(options);
    await first.api.ok("POST /flows", { body: yamlOf({ tasks: [probing("held", { hold: true }), logging("done")] }) });
    const token = await tokenFor(first.api, "operator");

    const ids = [
      (await second.api.ok("POST /executions/test/made", { token })).id,
      (await first.api.ok("POST /executions/test/made")).id,
    ];
    const batches = eventsOf(await first.api.fetch(`/logs/${ids[0]}/follow`));
    await expect.poll(() => calls.length).toBe(2);
    for (const call of calls) call.release();

    const messages = [];
    for await (const { lines } of batches) messages.push(...lines.map(({ message }: any) => message));
    expect(messages).toEqual(["done"]);
    await first.finished(ids[1]);
    expect((await second.api.ok("GET /overview")).totals.counts).toEqual({ SUCCESS: 2 });
    await first.api.ok("DELETE /tokens/operator");
    expect((await second.api.ask("GET /me", { token })).status).toBe(401);
  });
});
