import { expect, it } from "vitest";
import { startServed } from "../support/http.ts";

it("replays a manual run with the same inputs, also where a JSON input is text that looks like JSON", async () => {
  await using service = await startServed();
  await service.deploy({ inputs: [{ id: "order.code", type: "JSON" }] });
  const first = await service.run({ "order.code": '"123"' });

  const replayed = await service.api.ok(`POST /executions/${first.id}/replay`);

  expect([first.inputs, replayed.inputs]).toEqual([{ order: { code: "123" } }, { order: { code: "123" } }]);
});
