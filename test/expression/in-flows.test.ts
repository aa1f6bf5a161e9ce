import { expect, it } from "vitest";
import { serviceWith } from "../support/one-task.ts";

it("lets a running flow read a namespace file by its path and by its URI", async () => {
  const format = "{{ read('sql/q.sql') }} {{ read(fileURI('./sql/q.sql')) }} {{ fileExists('other.sql') }}";
  const { service, run } = await serviceWith({ type: "core.debug.Return", format });
  await service.write("_files/sql/q.sql", "select 1");
  expect((await run()).out).toEqual({ value: "select 1 select 1 false" });
});

it("shows an event's braces as text, even through render()", async () => {
  const task = { type: "core.debug.Return", format: "{{ render(vars.greeting) }}" };
  const options = {
    env: { TRIPLINE_SECRET_KEY: "hidden" },
    flow: { variables: { greeting: "Hi {{ trigger.body.name }}" } },
  };
  const { run } = await serviceWith(task, options);
  expect((await run({ name: "{{ secret('KEY') }}" })).out).toEqual({ value: "Hi {{ secret('KEY') }}" });
});
